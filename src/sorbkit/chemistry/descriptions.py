"""Features from free text: feedstock family, kind of modification, and the elements that a name mentions."""

import difflib
import re
import unicodedata
from functools import lru_cache

from sorbkit.chemistry.glossary import INORGANIC

# A table repeats a few names over many rows, so answers are kept: for more names than a table is likely to hold.
_CACHED_NAMES = 4096
# Characters read of a description. The material is named early, and a cell of prose would only slow the matching.
_LONGEST_DESCRIPTION = 200
# A shorter word with one letter changed is too often another word, as `pine` and `wine` are.
_SHORTEST_MISSPELT_WORD = 6
# difflib's similarity, from 0 to 1. This passes a letter lost from seven (0.92) or changed in seven (0.86), but not
# one changed in six (0.83).
_LEAST_SIMILARITY = 0.84

# The first family that matches wins, so `oyster shell` is mineral and `peanut shell` is not.
_FAMILIES = {
    "mineral shell or bone": "eggshell egg oyster mussel crab shrimp crayfish clam bone 蛋壳 牡蛎 骨",
    "sludge": "sludge biosolid sewage digestate 污泥",
    "manure": "manure litter dung poultry swine 粪",
    "algae": "algae seaweed kelp laminaria undaria japonica sargassum enteromorpha chlorella 藻",
    "shell or husk": "shell husk hull nutshell pericarp coir stone kernel 壳",
    "straw": "straw stalk stover corncob cob bagasse corn maize wheat rice sugarcane rape cotton ramie 秸 稻草 芯 蔗渣",
    "wood": "wood hardwood softwood sawdust dust bark twig branch chip pine pinecone oak poplar fir larch spruce birch "
    "willow eucalyptus tree bamboo 木 竹 树 松",
    "food residue": "peel coffee tea fruit pomace seed meal food cabbage orange banana 皮 咖啡 茶",
    "grass or aquatic plant": "grass switchgrass miscanthus reed phragmite typha cattail canna hyacinth eichhornia "
    "dealbata leaf leave weed 草 芦苇 叶",
}
_STEMS = {stem: family for family, stems in _FAMILIES.items() for stem in stems.split()}
_ENDINGS = ("shell", "husk", "straw", "stalk", "wood", "grass", "weed", "algae", "dust")
_NONE = re.compile(
    r"none|no|n|0|false|nil|control|(raw|pristine|virgin|original)( biochar)?|(no|without) "
    r"(modif|treat|activ).*|(un|non|not)[- ]?(treat|modifi|activat)ed.*|无|[无未](改性|处理)|原始.*"
)
_KINDS = {
    "none": r"pristine|\bun(treated|modified)|未改性",
    "magnetic": r"(?<!non-)magnet|fe3o4|fe2o3|zvi|磁",
    "alkali": r"alkali|\bbase\b|koh|naoh|k2co3|ammonia|碱|氢氧化[钠钾]",
    "oxidation": r"oxidi[sz]|oxidation|h2o2|peroxide|ozone|双氧水|过氧化氢",
    "acid": r"acid|hcl|hno3|h2so4|h3po4|酸(?![盐钾钠铁镁钙铝锌])",
    "physical": r"steam|co2|ball.?mill|microwave|ultraso|plasma|蒸汽|球磨",
    "organic": r"chitosan|amin[eo]|thiol|polym|alginate|edta|ctab|surfactant|壳聚糖",
}
_METALS = set(INORGANIC) - {"K", "P", "S", "Si"}
_ELEMENT_WORDS = {symbol: f"{name}|{chinese}" for symbol, (name, chinese) in INORGANIC.items()} | {
    "Fe": r"\biron(?! ?(wood|bark|weed))|ferr(ic|ous|ite|ate)|(?<!non-)magnet|zvi|h(a)?ematite|goethite|"
    "red mud|铁|磁|赤泥",
    "Mn": "mangan|birnessite|锰",
    "Mg": "magnesi|dolomite|镁",
    "Ca": r"calcium|calcite|\blime\b(?! (peel|tree|wood|lea[fv]|fruit|juice|seed|pomace))|"
    r"dolomite|egg.?shell|oyster|apatite|gypsum|钙|蛋壳",
    "Al": r"alumin|\balum\b|red mud|铝|赤泥",
    "Si": "silic|硅",
    "P": "phosph|apatite|磷",
    "S": "sul(f|ph)|thiol|硫",
}
# What a description says is absent: `Fe-free`, `no Mg`, `without iron or lime`.
_ABSENT = re.compile(
    r"\w+[- ]free\b|\b(?:no|without|free of|sans)\s+\w+(?: (?:or|and|nor) \w+)*|(?:不含|无)\w", re.IGNORECASE
)
_FORMULA = re.compile(r"(?:(?:Fe|Mn|Mg|Ca|Al|La|Zn|Si|Ce|Zr|Bi|Na|Cl|Cu|Co|Ni|[HCNOKPS])\d*)+")
_COMPOUNDS = re.compile(r"KOH|KCl|FeS|ZnS|MnS|H2S|Na2S|[A-Za-z0-9]*[PS]O\d.*|K\d?[A-Z][a-z]?\d?O\d")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:_LONGEST_DESCRIPTION]).replace("_", " ").strip()


@lru_cache(maxsize=_CACHED_NAMES)
def feedstock_family(text: str) -> str:
    """The family of a feedstock, forgiving plurals and slips of one letter; `other` if none is named."""
    plain = _plain(text).casefold()
    found = {family for stem, family in _STEMS.items() if not stem.isascii() and stem in plain}
    for word in re.findall(r"[a-z]+", plain):
        singular = word if word in _STEMS else word.removesuffix("s")
        stems = [stem for stem in _STEMS if singular == stem or (stem in _ENDINGS and singular.endswith(stem))]
        if not stems and len(word) >= _SHORTEST_MISSPELT_WORD:
            stems = difflib.get_close_matches(word, _STEMS, n=1, cutoff=_LEAST_SIMILARITY)
        found |= {_STEMS[stem] for stem in stems}
    return next((family for family in _FAMILIES if family in found), "other")


@lru_cache(maxsize=_CACHED_NAMES)
def elements(text: str) -> frozenset[str]:
    """Inorganic elements named in words or as symbols. Capitals alone (`CS`, `PSB`) are abbreviations."""
    plain = _ABSENT.sub("", _plain(text))
    found = {symbol for symbol, words in _ELEMENT_WORDS.items() if re.search(words, plain.casefold())}
    found |= set(re.findall(r"(Fe|Mn|Mg|Ca|Al|La|Zn|Si|Ce|Zr|Bi)(?![a-z])", plain))
    # K, P and S count only inside a formula, or where the text says that they were added.
    for token in re.findall(r"[A-Za-z0-9]+", re.sub(r"[()]", "", plain)):
        if _FORMULA.fullmatch(token) and _COMPOUNDS.fullmatch(token):
            found |= set(re.findall(r"[KPS](?![a-z])", token))
    found |= set(re.findall(r"\b([KPS])[- ](?:doped|loaded|enriched|modified|impregnated)", plain))
    return frozenset(found)


@lru_cache(maxsize=_CACHED_NAMES)
def modification_kind(modification: str | None, material: str | None = None) -> str | None:
    """The kind of modification; the material's name helps where the description is vague or missing."""
    if modification and _NONE.fullmatch(_plain(modification).casefold()):
        return "none"
    for text in (_ABSENT.sub("", own) for own in (modification, material) if own):
        kind = next((kind for kind, words in _KINDS.items() if re.search(words, _plain(text).casefold())), None)
        if kind not in ("none", "magnetic") and (elements(text) & _METALS or "metal" in text.casefold()):
            return "metal loading"
        if kind:
            return kind
    return "other" if modification else None
