"""Which classifier the settings of the ``svm`` group stand for."""

from skelexp.classifiers.libsvm.settings import SVM

TUNED = ("svm.C", "svm.gamma")
"""Every member's axes, as params name them."""

build_classifier = SVM.from_settings
default_classifier = SVM
