"""The whole HJPD command on MSR Action3D under loso, beside version 0.1.0's, in processor time.

python benchmarks/loso.py
"""

import sys

from contenders import released_source
from fusion_speed import whole_command
from measure import ENV, judge

if __name__ == "__main__":
    seconds, _ = whole_command(ENV, "hjpd")
    with released_source() as folder:
        old_seconds, _ = whole_command(ENV | {"PYTHONPATH": folder}, "hjpd")
    print(f"{seconds:.1f} s; 0.1.0: {old_seconds:.1f} s")
    sys.exit(not judge("share of 0.1.0's time", seconds / old_seconds, at_most=0.5))
