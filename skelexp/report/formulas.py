"""Formulas in LaTeX's notation. Only mathematics passes: nothing that reads, writes or defines anything."""

import html
import re
from dataclasses import dataclass
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

_SYMBOLS = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho
    sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon
    Phi Psi Omega
    times cdot div pm mp ast star circ bullet odot oplus otimes cap cup setminus wedge vee land lor neg
    le leq ge geq ne neq approx sim simeq equiv propto ll gg cong triangleq prec succ preceq succeq
    in notin ni subset subseteq supset supseteq emptyset varnothing forall exists infty partial nabla ell
    angle perp parallel mid top bot prime dagger triangle square
    to gets mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow uparrow downarrow
    longrightarrow implies iff sum prod int iint oint bigcup bigcap bigoplus dots ldots cdots vdots ddots
    langle rangle lfloor rfloor lceil rceil lvert rvert lVert rVert vert Vert lbrace rbrace backslash colon
"""
_STRUCTURES = """
    frac dfrac tfrac binom sqrt left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr
    hat widehat bar overline underline vec overrightarrow tilde widetilde dot ddot overbrace underbrace
    overset underset stackrel substack not limits nolimits displaystyle textstyle quad qquad
    text textrm textbf textit texttt mathrm mathbf mathit mathsf mathtt mathcal mathbb boldsymbol operatorname
    sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh exp log ln lg min max arg sup inf lim det dim
    deg gcd Pr mod bmod pmod
"""
_COMMANDS = {f"\\{name}" for name in (*_SYMBOLS.split(), *_STRUCTURES.split(), *"{}|,;:! %#&$_\\")}
_ENVIRONMENTS = {"aligned", "array", "cases", "matrix", "pmatrix", "bmatrix", "vmatrix"}
_LIKE_ALIGNED = re.compile(r"(\\(?:begin|end)){(?:align|split|gather|gathered|equation)\*?}")
_TOKEN = re.compile(r"\\(?:begin|end){[^{}]*}|\\[a-zA-Z]+|\\.|\^\^|.")


def _typed_symbols() -> dict[str, str]:
    """For those who type a Greek letter or a sign in place of its command."""
    codes = {name: convert_symbol(f"\\{name}") for name in _SYMBOLS.split()}
    commands = {chr(int(code, 16)): f"\\{name} " for name, code in codes.items() if code}
    signs = {"%": r"\%", "#": r"\#", "\N{MINUS SIGN}": "-", "°": r"{}^\circ "}
    return {letter: command for letter, command in commands.items() if not letter.isascii()} | signs


_TYPED = _typed_symbols()


@dataclass(frozen=True)
class Formula:
    tex: str
    """Made by ``formula``, and so fit for LaTeX as it is."""

    def __str__(self) -> str:
        return self.tex

    def mathml(self, display: str = "inline") -> str:
        # The library's own text output undoes the escaping of < and >, so its tree is written here.
        tree = convert_to_element(self.tex.replace("{aligned}", "{align*}"), display=display)
        for element in tree.iter():
            element.text = element.text and html.unescape(element.text)
        return tostring(tree, encoding="unicode")


def formula(source: str) -> Formula:
    """Raises ValueError with the reason why this cannot be set as mathematics."""
    source = _LIKE_ALIGNED.sub(r"\1{aligned}", " ".join(source.split()))
    tokens = [_TYPED.get(token, token) for token in _TOKEN.findall(source)]
    awaited: list[str] = []
    has_rows = False
    for token in tokens:
        if token == "{":
            awaited.append("}")
        elif token.startswith("\\begin{") and token[7:-1] in _ENVIRONMENTS:
            awaited.append(token.replace("begin", "end", 1))
        elif token == "}" or token.startswith("\\end{"):
            if not awaited or awaited.pop() != token:
                raise ValueError(f"{token} closes nothing")
        elif token in ("&", "\\\\") and not awaited:
            has_rows = True
        elif not (token in _COMMANDS or token in _TYPED.values() or re.fullmatch(r"[ -#%-\[\]-~]", token)):
            raise ValueError(f"{token} is not among the signs and commands of formulas")
    if awaited:
        raise ValueError(f"{awaited[-1]} is missing")
    tex = "".join(tokens).strip()
    checked = Formula(rf"\begin{{aligned}}{tex}\end{{aligned}}" if has_rows else tex)
    try:
        checked.mathml()
    except Exception as error:  # the library's errors share no base class
        fault = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower().removesuffix(" error")
        raise ValueError(f"it is not complete or not well formed ({fault})") from None
    return checked
