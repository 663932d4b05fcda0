"""The works that the generated text cites, under the keys by which an author can cite them too."""

from skelexp.report.document import Cite, Text


def _work(authors_and_title: str, venue: str, rest: str) -> Cite:
    return Cite(Text(authors_and_title, Text(venue, style="em"), rest))


CITATIONS = {
    "hjpd": _work(
        "H. Rahmani, A. Mahmood, D. Q. Huynh and A. Mian, “Real time action recognition using histograms of"
        " depth gradients and random decision forests,” in ",
        "Proc. WACV",
        ", 2014.",
    ),
    "hod": _work(
        "M. A. Gowayyed, M. Torki, M. E. Hussein and M. El-Saban, “Histogram of oriented displacements (HOD):"
        " describing trajectories of human joints for action recognition,” in ",
        "Proc. IJCAI",
        ", 2013.",
    ),
    "libsvm": _work(
        "C.-C. Chang and C.-J. Lin, “LIBSVM: a library for support vector machines,” ",
        "ACM Transactions on Intelligent Systems and Technology",
        ", vol. 2, no. 3, 2011.",
    ),
}
