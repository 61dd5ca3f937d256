"""Common organic solutes, known by their full names.

Each molar mass follows from the formula and IUPAC's standard atomic weights. A dye is the anhydrous salt that is
usually sold, and a drug the free acid or base unless its name says otherwise.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

# A table repeats a few names over many rows, so answers are kept: for more names than a table is likely to hold.
_CACHED_NAMES = 4096
# Characters read of a name: room for a long one and its abbreviation. A cell of prose would only slow the matching.
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Compound:
    """`molar_mass` is in g/mol. The `abbreviation` never identifies it: MB is methyl blue as well as methylene blue."""

    name: str
    formula: str
    molar_mass: float
    spellings: str = ""
    abbreviation: str = ""


# fmt: off
COMPOUNDS = [
    # Dyes
    Compound("acid fuchsin", "C20H17N3Na2O9S3", 585.53, "acid violet 19|酸性品红"),
    Compound("acid orange 7", "C16H11N2NaO4S", 350.32, "orange ii|酸性橙7", "AO7"),
    Compound("acid red 18", "C20H11N2Na3O10S3", 604.46, "ponceau 4r", "AR18"),
    Compound("acid blue 25", "C20H13N2NaO5S", 416.38, abbreviation="AB25"),
    Compound("alizarin red S", "C14H7NaO7S", 342.25, "茜素红s", "ARS"),
    Compound("amaranth", "C20H11N2Na3O10S3", 604.46, "acid red 27|苋菜红"),
    Compound("auramine O", "C17H22ClN3", 303.83, "basic yellow 2|金胺o"),
    Compound("basic fuchsin", "C20H20ClN3", 337.85, "basic violet 14|碱性品红"),
    Compound("brilliant green", "C27H34N2O4S", 482.64, "basic green 1", "BG"),
    Compound("bromocresol green", "C21H14Br4O5S", 698.01, "溴甲酚绿", "BCG"),
    Compound("bromophenol blue", "C19H10Br4O5S", 669.96, "溴酚蓝", "BPB"),
    Compound("Congo red", "C32H22N6Na2O6S2", 696.66, "direct red 28|刚果红", "CR"),
    Compound("crystal violet", "C25H30ClN3", 407.99, "gentian violet|basic violet 3|结晶紫", "CV"),
    Compound("eosin Y", "C20H6Br4Na2O5", 691.86, "acid red 87", "EY"),
    Compound("Eriochrome black T", "C20H12N3NaO7S", 461.38, "铬黑t", "EBT"),
    Compound("fast green FCF", "C37H34N2Na2O10S3", 808.84),
    Compound("indigo carmine", "C16H8N2Na2O8S2", 466.35, "acid blue 74|靛蓝胭脂红"),
    Compound("malachite green", "C23H25ClN2", 364.92, "basic green 4|孔雀石绿|孔雀绿", "MG"),
    Compound("malachite green oxalate", "C52H54N4O12", 927.02),
    Compound("metanil yellow", "C18H14N3NaO3S", 375.38, "acid yellow 36"),
    Compound("methyl blue", "C37H27N3Na2O9S3", 799.79, "acid blue 93|甲基蓝"),
    Compound("methyl orange", "C14H14N3NaO3S", 327.33, "acid orange 52|甲基橙", "MO"),
    Compound("methyl red", "C15H15N3O2", 269.30, "甲基红", "MR"),
    Compound("methyl violet", "C24H28ClN3", 393.96, "methyl violet 2b|basic violet 1|甲基紫", "MV"),
    Compound("methylene blue", "C16H18ClN3S", 319.85, "basic blue 9|亚甲基蓝|亚甲蓝|次甲基蓝", "MB"),
    Compound("methylene blue trihydrate", "C16H24ClN3O3S", 373.90),
    Compound("neutral red", "C15H17ClN4", 288.78, "中性红", "NR"),
    Compound("orange G", "C16H10N2Na2O7S2", 452.36, "acid orange 10|橙黄g", "OG"),
    Compound("phenol red", "C19H14O5S", 354.38, "酚红"),
    Compound("reactive black 5", "C26H21N5Na4O19S6", 991.79, "remazol black b|活性黑5", "RB5"),
    Compound("reactive blue 19", "C22H16N2Na2O11S3", 626.53, "remazol brilliant blue r", "RBBR"),
    Compound("reactive red 2", "C19H10Cl2N6Na2O7S2", 615.32, "活性艳红x-3b", "RR2"),
    Compound("reactive red 120", "C44H24Cl2N14Na6O20S6", 1469.95, abbreviation="RR120"),
    Compound("rhodamine 6G", "C28H31ClN2O3", 479.02, "罗丹明6g", "R6G"),
    Compound("rhodamine B", "C28H31ClN2O3", 479.02, "basic violet 10|罗丹明b", "RhB"),
    Compound("safranin", "C20H19ClN4", 350.85,
             "safranin o|safranin t|safranine|safranine o|safranine t|basic red 2|番红"),
    Compound("sunset yellow", "C16H10N2Na2O7S2", 452.36, "sunset yellow fcf|日落黄"),
    Compound("tartrazine", "C16H9N4Na3O9S2", 534.36, "acid yellow 23|柠檬黄"),
    Compound("toluidine blue", "C15H16ClN3S", 305.82, "toluidine blue o|甲苯胺蓝"),
    # Drugs and hormones
    Compound("acetaminophen", "C8H9NO2", 151.16, "paracetamol|对乙酰氨基酚", "APAP"),
    Compound("amoxicillin", "C16H19N3O5S", 365.40, "amoxycillin|amoxicilin|阿莫西林", "AMX"),
    Compound("ampicillin", "C16H19N3O4S", 349.40, "氨苄西林"),
    Compound("aspirin", "C9H8O4", 180.16, "acetylsalicylic acid|阿司匹林", "ASA"),
    Compound("atenolol", "C14H22N2O3", 266.34, "阿替洛尔"),
    Compound("azithromycin", "C38H72N2O12", 749.00, "阿奇霉素"),
    Compound("caffeine", "C8H10N4O2", 194.19, "咖啡因", "CAF"),
    Compound("carbamazepine", "C15H12N2O", 236.27, "卡马西平", "CBZ"),
    Compound("cephalexin", "C16H17N3O4S", 347.39, "cefalexin|头孢氨苄"),
    Compound("chloramphenicol", "C11H12Cl2N2O5", 323.13, "氯霉素", "CAP"),
    Compound("chlortetracycline", "C22H23ClN2O8", 478.88, "金霉素", "CTC"),
    Compound("chlortetracycline hydrochloride", "C22H24Cl2N2O8", 515.34, "盐酸金霉素"),
    Compound("ciprofloxacin", "C17H18FN3O3", 331.35, "环丙沙星", "CIP"),
    Compound("ciprofloxacin hydrochloride", "C17H19ClFN3O3", 367.81, "ciprofloxacin hcl|盐酸环丙沙星"),
    Compound("clofibric acid", "C10H11ClO3", 214.64),
    Compound("diclofenac", "C14H11Cl2NO2", 296.15, "双氯芬酸", "DCF"),
    Compound("diclofenac sodium", "C14H10Cl2NNaO2", 318.13, "sodium diclofenac|diclofenac sodium salt|双氯芬酸钠"),
    Compound("doripenem", "C15H24N4O6S2", 420.50),
    Compound("doxycycline", "C22H24N2O8", 444.44, "多西环素|强力霉素", "DOX"),
    Compound("doxycycline hydrochloride", "C22H25ClN2O8", 480.90, "盐酸多西环素"),
    Compound("enrofloxacin", "C19H22FN3O3", 359.40, "恩诺沙星", "ENR"),
    Compound("erythromycin", "C37H67NO13", 733.94, "红霉素"),
    Compound("estradiol", "C18H24O2", 272.39, "17β-estradiol|17-beta-estradiol|雌二醇", "E2"),
    Compound("estrone", "C18H22O2", 270.37, "雌酮", "E1"),
    Compound("ethinylestradiol", "C20H24O2", 296.41, "17α-ethinylestradiol|ethynylestradiol|炔雌醇", "EE2"),
    Compound("ibuprofen", "C13H18O2", 206.28, "布洛芬", "IBU"),
    Compound("ketoprofen", "C16H14O3", 254.28, "酮洛芬"),
    Compound("levofloxacin", "C18H20FN3O4", 361.37, "左氧氟沙星", "LEV"),
    Compound("metformin", "C4H11N5", 129.17, "二甲双胍"),
    Compound("metronidazole", "C6H9N3O3", 171.16, "甲硝唑", "MNZ"),
    Compound("moxifloxacin", "C21H24FN3O4", 401.44, "莫西沙星"),
    Compound("naproxen", "C14H14O3", 230.26, "萘普生", "NPX"),
    Compound("naproxen sodium", "C14H13NaO3", 252.24),
    Compound("norfloxacin", "C16H18FN3O3", 319.34, "诺氟沙星", "NOR"),
    Compound("ofloxacin", "C18H20FN3O4", 361.37, "氧氟沙星", "OFL"),
    Compound("oxytetracycline", "C22H24N2O9", 460.44, "土霉素", "OTC"),
    Compound("oxytetracycline hydrochloride", "C22H25ClN2O9", 496.90, "盐酸土霉素"),
    Compound("propranolol", "C16H21NO2", 259.35, "普萘洛尔"),
    Compound("salicylic acid", "C7H6O3", 138.12, "水杨酸"),
    Compound("sulfadiazine", "C10H10N4O2S", 250.28, "磺胺嘧啶", "SDZ"),
    Compound("sulfadimethoxine", "C12H14N4O4S", 310.33, abbreviation="SDM"),
    Compound("sulfamerazine", "C11H12N4O2S", 264.30, "磺胺甲基嘧啶", "SMR"),
    Compound("sulfamethazine", "C12H14N4O2S", 278.33, "sulfadimidine|磺胺二甲嘧啶", "SMT"),
    Compound("sulfamethoxazole", "C10H11N3O3S", 253.28, "磺胺甲恶唑|磺胺甲噁唑", "SMX"),
    Compound("sulfapyridine", "C11H11N3O2S", 249.29, "磺胺吡啶"),
    Compound("sulfathiazole", "C9H9N3O2S2", 255.31, "磺胺噻唑", "STZ"),
    Compound("tetracycline", "C22H24N2O8", 444.44, "四环素", "TC"),
    Compound("tetracycline hydrochloride", "C22H25ClN2O8", 480.90, "tetracycline hcl|盐酸四环素", "TCH"),
    Compound("triclosan", "C12H7Cl3O2", 289.54, "三氯生", "TCS"),
    Compound("trimethoprim", "C14H18N4O3", 290.32, "甲氧苄啶", "TMP"),
    Compound("tylosin", "C46H77NO17", 916.11, "泰乐菌素", "TYL"),
    # Phenols; isomers weigh the same
    Compound("bisphenol A", "C15H16O2", 228.29, "双酚a", "BPA"),
    Compound("bisphenol S", "C12H10O4S", 250.27, "双酚s", "BPS"),
    Compound("catechol", "C6H6O2", 110.11, "邻苯二酚"),
    Compound("chlorophenol", "C6H5ClO", 128.56,
             "2-chlorophenol|3-chlorophenol|4-chlorophenol|o-chlorophenol|p-chlorophenol|对氯苯酚", "4-CP"),
    Compound("cresol", "C7H8O", 108.14, "o-cresol|m-cresol|p-cresol|甲酚"),
    Compound("dichlorophenol", "C6H4Cl2O", 163.00, "2,4-dichlorophenol|2,4-二氯苯酚", "2,4-DCP"),
    Compound("dinitrophenol", "C6H4N2O5", 184.11, "2,4-dinitrophenol", "2,4-DNP"),
    Compound("hydroquinone", "C6H6O2", 110.11, "对苯二酚"),
    Compound("naphthol", "C10H8O", 144.17, "1-naphthol|2-naphthol|萘酚"),
    Compound("nitrophenol", "C6H5NO3", 139.11,
             "2-nitrophenol|3-nitrophenol|4-nitrophenol|o-nitrophenol|p-nitrophenol|对硝基苯酚", "PNP"),
    Compound("nonylphenol", "C15H24O", 220.36, "4-nonylphenol|壬基酚"),
    Compound("pentachlorophenol", "C6HCl5O", 266.32, "五氯酚", "PCP"),
    Compound("phenol", "C6H6O", 94.11, "苯酚"),
    Compound("resorcinol", "C6H6O2", 110.11, "间苯二酚"),
    Compound("trichlorophenol", "C6H3Cl3O", 197.44, "2,4,6-trichlorophenol", "2,4,6-TCP"),
    # Others
    Compound("aniline", "C6H7N", 93.13, "苯胺"),
    Compound("atrazine", "C8H14ClN5", 215.68, "阿特拉津|莠去津", "ATZ"),
    Compound("benzoic acid", "C7H6O2", 122.12, "苯甲酸"),
    Compound("2,4-dichlorophenoxyacetic acid", "C8H6Cl2O3", 221.03, "2,4-d"),
    Compound("diuron", "C9H10Cl2N2O", 233.09, "敌草隆"),
    Compound("imidacloprid", "C9H10ClN5O2", 255.66, "吡虫啉"),
    Compound("naphthalene", "C10H8", 128.17, "萘"),
    Compound("nitrobenzene", "C6H5NO2", 123.11, "硝基苯"),
    Compound("perfluorobutanoic acid", "C4HF7O2", 214.04, "pfba"),
    Compound("perfluoropentanoic acid", "C5HF9O2", 264.05, "pfpea"),
    Compound("perfluorohexanoic acid", "C6HF11O2", 314.05, "pfhxa"),
    Compound("perfluoroheptanoic acid", "C7HF13O2", 364.06, "pfhpa"),
    Compound("perfluorononanoic acid", "C9HF17O2", 464.08, "pfna"),
    Compound("perfluorodecanoic acid", "C10HF19O2", 514.08, "pfda"),
    Compound("perfluorobutanesulfonic acid", "C4HF9O3S", 300.10, "pfbs"),
    Compound("perfluorohexanesulfonic acid", "C6HF13O3S", 400.11, "pfhxs"),
    Compound("perfluorooctanesulfonic acid", "C8HF17O3S", 500.13, "pfos"),
    Compound("perfluorooctanoic acid", "C8HF15O2", 414.07, "pfoa|全氟辛酸"),
    Compound("phenanthrene", "C14H10", 178.23, "菲", "PHE"),
    Compound("pyrene", "C16H10", 202.26, "芘"),
    Compound("simazine", "C7H12ClN5", 201.66, "西玛津"),
]
# fmt: on


def _key(name: str) -> str:
    return re.sub(r"^c\.? ?i\b|\bdyes?\b|[\W_]", "", name.casefold().replace("sulph", "sulf"))


_NAMED = {
    _key(name): compound for compound in COMPOUNDS for name in [compound.name, *compound.spellings.split("|")] if name
}
_ABBREVIATIONS = {_key(compound.abbreviation) for compound in COMPOUNDS if compound.abbreviation}


def _abbreviates(short: str, name: str) -> bool:
    """Whether it may stand for the name. Anything else in brackets, such as HCl or a metal, may change the mass."""
    compound = _NAMED[name]
    initials = ".*".join(map(re.escape, short))
    return short == _key(compound.abbreviation) or any(re.match(initials, full) for full in (name, _key(compound.name)))


@lru_cache(maxsize=_CACHED_NAMES)
def parse_compound(text: str) -> Compound | None:
    """The compound that a name means, also beside its abbreviation: `Congo red (CR)` or `CR (Congo red)`."""
    plain = unicodedata.normalize("NFKC", text[:_LONGEST_NAME]).strip()
    if _key(plain) not in _NAMED and (both := re.fullmatch(r"([^(]+)\((.+)\)", plain)):
        short, name = sorted(map(_key, both.groups()), key=lambda part: (part in _NAMED, len(part)))
        return _NAMED[name] if name in _NAMED and _abbreviates(short, name) else None
    return _NAMED.get(_key(plain))


def looks_organic(text: str) -> bool:
    """Whether it is the name or the usual abbreviation of a compound."""
    return parse_compound(text) is not None or _key(text) in _ABBREVIATIONS
