"""Words that tell what a folder's name stands for. Unknown words are judged by the data instead."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ACTIVITIES = _words(
    """applaud balance bench bend bicep biceps bow bowl box brush burpee bye call carry catch cheer chop
    circle clap climb cook cough crawl crouch crunch curl cut cycle dance deadlift dig dip dive draw dribble
    drink drive drop eat expand fall fight fist golf goodbye grab groom hammer handshake hello hit hold hop
    hug idle jog jump kick kneel knock lay lean lie lift limp lunge lying march nod pass pick pickup pinch
    pitch plank play point pour press pull pullup punch push pushup raise reach read rest ride roll rotate
    row run salute serve shake shoot shrug sit situp skate ski skip sleep smoke sneeze spin sprint squat
    stand step stir stop stretch stumble sweep swim swing swipe talk tap tennis thanks throw tie toss turn
    twist type vacuum walk wash wave wipe write yoga"""
)
GIVEN_NAMES = _words(
    """aaron abby adam ahmed aisha al alan alex alexander ali alice amir amy ana andrea andrew andy ann anna
    anne arjun ava barbara bea ben beth betty bill bo bob bobby brian bruno cara carl carla carlos carol
    charles charlie chen chloe chris christina cid claire clara cy dan dana daniel daria dave david deb dee
    denis di diana diego dora ed eddie elena eli elizabeth ella emily emma eric erik erin ethan eva eve
    fatima fay felix finn flo frank fred gary george gil gina grace greg gus hal hana hannah hans harry
    hassan heidi helen henry hiro hugo ian ida ira isabel ivan ivy jake james jan jane jason jean jen
    jennifer jess jessica jill jim jo joe john jon jorge jose josh juan judy julia julie kai karen kate
    katie ken kevin kim lars laura lee lena leo li liam lily lin linda lisa liz luca lucas lucy luis luke
    maria marie mario mark martin mary matt max maya mei mia michael mike ming mohammed ned nick nina noah
    nora olga oliver olivia omar oscar pablo paul paula pedro peggy pete peter priya rachel rahul raj
    richard rita rob robert rosa ruth ryan sam sara sarah sean simon sofia sophie steve sue susan ted thomas
    tim tina tom tony trent uma val vera victor walter wang wei wendy william xin yan yuki zara zhang zoe"""
)
QUALITIES = _words("bad correct fail failed good improper incorrect ok proper right success wrong")
CONDITIONS = _words(
    """afternoon after back before bottom center centre cleaned close color colour data depth down evening
    far fast filtered first friday front frontal gym home indoor indoors json keypoints kitchen lab
    landmarks landscape left monday morning near new night normal npy office old original out outdoor
    outdoors output outputs portrait pose poses post pre processed raw rear results rgb right room saturday
    seated second side skeleton skeletons slow studio sunday third thursday top tuesday up wednesday"""
)

SUBJECT_MARKS = _words(
    """actor animal athlete child control id mouse participant pat patient performer person player proband pt
    rat signer student sub subj subject user volunteer vp"""
)
LABEL_MARKS = _words("a act action activity class ex exercise g gesture label m motion move sign task")
TAKE_MARKS = {
    "camera": _words("c cam camera view"),
    "session": _words("batch day part ses sess session sitting visit week"),
    "trial": _words(
        """attempt clip e file img r rec recording rep repetition round run sample seq sequence set t take
        trial try v vid video"""
    ),
    "fold": _words("fold"),
}
MARKS = frozenset({"p", "s"}).union(SUBJECT_MARKS, LABEL_MARKS, *TAKE_MARKS.values())


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_an_activity(name: str) -> bool:
    for word in words_in(name):
        stem = re.sub(r"(ing|es|s)$", "", word)
        if {word, word.removesuffix("s"), stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)} & ACTIVITIES:
            return True
    return False
