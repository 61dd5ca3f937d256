"""The glossary: each quantity's name, role, unit, possible range and the headers that mean it."""

from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

from sorbkit.chemistry.units import unit_symbols

Role = Literal["identity", "solute", "preparation", "property", "condition", "target", "outcome", "ignored"]
ROLES: tuple[Role, ...] = get_args(Role)
INPUT_ROLES = ("solute", "preparation", "property", "condition")
MATERIAL_ROLES = ("preparation", "property")
# The ways to state what a flask took up; their standard deviations; and what it gave back when it was regenerated.
MEASUREMENTS = ("q", "ce", "removal")
SD_OF = {"q": "q_sd", "ce": "ce_sd", "removal": "removal_sd"}
DESORPTION = ("desorption_efficiency", "q_desorbed")


@dataclass(frozen=True)
class Quantity:
    """Something that a column can hold. To add one, give it an entry in `_QUANTITIES`.

    Attributes
    ----------
    name : str
        What the program, and its options, call it.
    label : str
        What figures and tables call it, without the unit.
    role : str
        The inputs of a model describe the `solute`, the material's `preparation`, a `property` of the material, or a
        `condition` in the flask. The `target` is q, and an `outcome` follows from it. An `identity` only groups rows,
        and what is `ignored` is not modelled.
    dimension : str or None
        A key of the table in `chemistry.units`, whose first unit is the one used inside the program. It is "none" for
        a pure number, and None for text.
    headers : str
        Further spellings that mean it, separated by `|`; case, spaces and punctuation do not matter.
    low, high : float
        Outside these, in the program's unit, a value is impossible. They are there to catch slips and wrong units, so
        they lie well beyond the usual values.
    log : bool
        Whether it spans orders of magnitude, and so is best modelled and drawn on a logarithmic scale.
    """

    name: str
    label: str
    role: Role
    dimension: str | None
    headers: str = ""
    low: float = 0.0
    high: float = inf
    log: bool = False

    @property
    def unit(self) -> str | None:
        return None if self.dimension in (None, "none") else unit_symbols(str(self.dimension))[0]


# symbol -> English name, Chinese name
INORGANIC = {
    "Fe": ("iron", "铁"), "Mn": ("manganese", "锰"), "Mg": ("magnesium", "镁"), "Ca": ("calcium", "钙"),
    "Al": ("aluminium", "铝"), "La": ("lanthanum", "镧"), "Zn": ("zinc", "锌"), "Si": ("silicon", "硅"),
    "K": ("potassium", "钾"), "P": ("phosphorus", "磷"), "S": ("sulfur", "硫"), "Ce": ("cerium", "铈"),
    "Zr": ("zirconium", "锆"), "Bi": ("bismuth", "铋"),
}  # fmt: skip
_ORGANIC = {"C": ("carbon", "碳"), "H": ("hydrogen", "氢"), "O": ("oxygen", "氧"), "N": ("nitrogen", "氮")}
# Whether a material holds more than a trace of each element. sorbkit derives these; users need not give them.
FLAGS = {symbol: f"has_{symbol.lower()}" for symbol in INORGANIC}
# Descriptors of the solute, as the ion table names them.
DESCRIPTORS = (
    "electronegativity", "ionic_radius", "hydrated_radius", "covalent_radius",
    "hydrolysis_pk", "atomic_weight", "charge",
)  # fmt: skip


def _content(symbol: str, name: str, chinese: str) -> Quantity:
    headers = (
        f"{symbol}|{symbol} content|{name} content|total {symbol}|total {name}|{symbol}含量|{chinese}|{chinese}含量"
    )
    return Quantity(name, f"{symbol} content", "property", "percent", headers, high=100)


# fmt: off
_QUANTITIES = [
    Quantity("study", "Study", "identity", None,
             "doi|study id|source study|reference|references|ref|refs|paper|citation|publication|literature|article|"
             "author|authors|laboratory|lab|source|data source|文献|参考文献|文献来源|来源|数据来源|研究|"
             "artigo|artículo|referência|referencia|référence|quelle|estudo|estudio"),
    Quantity("material", "Material", "identity", None,
             "adsorbent|sorbent|biochar|adsorbent name|material name|biochar name|material id|biochar id|sample name|"
             "sample|biochar type|adsorbent type|材料|吸附剂|生物炭|样品|样品名称|材料名称|吸附剂名称|生物炭名称|"
             "char|adsorvente|adsorbente|adsorbens|adsorbant|biocarvão|biocarbón|pflanzenkohle|amostra|muestra|probe|"
             "échantillon"),
    Quantity("series", "Series", "ignored", None,
             "experiment|experiment type|type of experiment|series name|data set|assay|test type|série|serie|ensaio|"
             "ensayo|versuch|实验|实验类型|系列"),
    Quantity("flask", "Flask", "ignored", None,
             "flask id|flask no|flask number|flask label|flask code|bottle|bottle id|bottle no|tube|tube id|tube no|"
             "vial|vial id|vial no|vessel|vessel id|mixture id|mix id|frasco|kolben|瓶号|锥形瓶"),
    Quantity("solute", "Solute", "solute", None,
             "adsorbate|sorbate|pollutant|contaminant|metal|heavy metal|metal ion|hm|ion|dye|metal type|pollutant type|"
             "heavy metal type|pfas|pfas type|compound|analyte|adsorvato|adsorbato|"
             "吸附质|污染物|重金属|金属|金属离子|重金属离子|离子|溶质|重金属种类"),
    Quantity("basis", "Basis", "ignored", None, "expressed as|reported as"),
    Quantity("electronegativity", "Electronegativity", "solute", "none", "χ|en|电负性", high=4.5),
    Quantity("ionic_radius", "Ionic radius", "solute", "angstroms", "ion radius|radius|离子半径", high=10),
    Quantity("hydrated_radius", "Hydrated radius", "solute", "angstroms",
             "hydrated ionic radius|hydration radius|hydra radius|水合半径|水合离子半径", high=20),
    Quantity("covalent_radius", "Covalent radius", "solute", "angstroms", "共价半径", high=10),
    Quantity("hydrolysis_pk", "Hydrolysis constant pK", "solute", "none", "hydrolysis constant|水解常数", low=-inf),
    Quantity("atomic_weight", "Atomic weight", "solute", "molar_mass", "atomic mass|原子量"),
    Quantity("charge", "Charge", "solute", "none", "ncharge|ion charge|charge number|valence|电荷|电荷数", -7, 7),
    Quantity("molar_mass", "Molar mass", "solute", "molar_mass",
             "molecular weight|molecular mass|molar weight|formula weight|relative molecular mass|mol wt|mw|mr|"
             "m (g/mol)|分子量|摩尔质量|相对分子质量", low=1),
    Quantity("feedstock", "Feedstock", "preparation", None,
             "feedstock type|raw material|precursor|biomass|biomass type|原料|原材料|生物质|生物质原料|原料类型"),
    Quantity("modification", "Modification", "preparation", None,
             "activation|treatment|modifier|modification type|modification method|activation/modification|"
             "activating agent|改性|改性方法|改性方式|改性剂|活化|活化剂"),
    Quantity("feedstock_family", "Feedstock family", "preparation", None),
    Quantity("modification_kind", "Kind of modification", "preparation", None),
    *(Quantity(flag, f"Contains {symbol}", "preparation", "none", high=1) for symbol, flag in FLAGS.items()),
    Quantity("pyrolysis_temperature", "Pyrolysis temperature", "preparation", "temperature",
             "pyrolysis t|t pyrolysis|tpy|tpyr|tp|pt|htt|carbonization temperature|calcination temperature|"
             "production temperature|preparation temperature|"
             "热解温度|炭化温度|碳化温度|裂解温度|制备温度", 20, 1600),
    Quantity("pyrolysis_time", "Pyrolysis time", "preparation", "time",
             "residence time|holding time|pyrolysis duration|pyrolysis residence time|carbonization time|calcination|"
             "calcination time|热解时间|炭化时间|碳化时间|停留时间|保温时间", 0, 20160, True),
    Quantity("heating_rate", "Heating rate", "preparation", "heating", "ramp rate|升温速率|加热速率", 0, 1e5, True),
    Quantity("surface_area", "Surface area", "property", "area",
             "sa|ssa|bet|sbet|bet area|área bet|área superficial|bet-oberfläche|"
             "bet surface area|specific surface area|比表面积|表面积|bet比表面积", 0, 5000, True),
    Quantity("pore_volume", "Pore volume", "property", "pore_volume",
             "pv|tpv|vp|vt|vtotal|total pore volume|孔容|孔体积|总孔容|总孔体积", 0, 10, True),
    Quantity("pore_size", "Pore size", "property", "nanometres",
             "pore diameter|pore width|average pore size|average pore diameter|average pore width|孔径|平均孔径",
             0, 1e5, True),
    Quantity("particle_size", "Particle size", "property", "millimetres",
             "average particle size|particle diameter|grain size|粒径|平均粒径", 0, 200, True),
    *(_content(symbol, *names) for symbol, names in (_ORGANIC | INORGANIC).items()),
    Quantity("ash", "Ash", "property", "percent", "ash content|灰分|灰分含量", high=100),
    Quantity("h_c", "H/C (atomic)", "property", "none", "h/c|h/c ratio", 0, 1e3, True),
    Quantity("o_c", "O/C (atomic)", "property", "none", "o/c|o/c ratio", 0, 1e3, True),
    Quantity("n_c", "N/C (atomic)", "property", "none", "n/c|n/c ratio", 0, 1e3, True),
    Quantity("on_c", "(O+N)/C (atomic)", "property", "none", "(o+n)/c|(n+o)/c", 0, 1e3, True),
    Quantity("cec", "Cation exchange capacity", "property", "exchange",
             "阳离子交换量|阳离子交换容量", 0, 2000, True),
    Quantity("material_ph", "Biochar pH", "property", "none",
             "ph biochar|ph of biochar|ph char|char ph|adsorbent ph|ph bc|bc ph|ph h2o|生物炭ph|材料ph", high=14),
    Quantity("pzc", "Point of zero charge", "property", "none", "phpzc|phzpc|零电荷点", high=14),
    Quantity("c0", "Initial concentration", "condition", "concentration",
             "ci|co|cin|c initial|initial c|starting concentration|start concentration|concentration|"
             "concentração inicial|concentración inicial|concentration initiale|anfangskonzentration|"
             "concentração|concentración|konzentration|"
             "初始浓度|起始浓度|初始质量浓度|初浓度|浓度", 0, 1e6, True),
    Quantity("dose", "Dose", "condition", "dose",
             "adsorbent dose|biochar dose|bc dose|sorbent dose|m/v|s/l|solid liquid ratio|solid to liquid ratio|"
             "adsorbent concentration|biochar concentration|bc concentration|loading|adsorbent loading|"
             "slr|solid/liquid ratio|dosagem|dosis|dosierung|"
             "投加量|吸附剂投加量|生物炭投加量|用量|吸附剂用量|生物炭用量|添加量|剂量|固液比", 0, 2000, True),
    Quantity("mass", "Adsorbent mass", "condition", "mass",
             "m|weight|biochar mass|sorbent mass|mass of adsorbent|mass of biochar|adsorbent weight|adsorbent amount|"
             "w|char mass|mass char|mass biochar|sample mass|massa|masa|masse|einwaage|"
             "质量|吸附剂质量|生物炭质量", log=True),
    Quantity("volume", "Solution volume", "condition", "volume",
             "v|vol|volumen|volume of solution|体积|溶液体积", log=True),
    Quantity("ceiling", "Ceiling, C0/dose", "condition", "uptake", "c0/dose|ci/dose|c0/m", log=True),
    Quantity("ph", "pH", "condition", "none",
             "solution ph|ph solution|ph sol|ph of solution|initial ph|initial solution ph|ph0|ph value|ph-wert|"
             "溶液ph|初始ph|ph值|溶液ph值|初始ph值", high=14),
    Quantity("temperature", "Temperature", "condition", "temperature",
             "t|adsorption temperature|solution temperature|reaction temperature|sorption temperature|"
             "temperatura|temperatur|température|"
             "温度|吸附温度|反应温度|溶液温度", -5, 100),
    Quantity("time", "Contact time", "condition", "time",
             "t|adsorption time|reaction time|sorption time|shaking time|equilibrium time|"
             "tempo|tiempo|temps|zeit|tempo de contato|tiempo de contacto|temps de contact|kontaktzeit|"
             "时间|吸附时间|接触时间|反应时间|振荡时间", 0, 1e6, True),
    Quantity("competing_ion", "Competing ion", "condition", None,
             "coexisting ion|competing anion|coexisting anion|ion type|anion type|background electrolyte|"
             "coexisting cation|competing cation|coexisting metal|competing metal|"
             "共存离子|竞争离子"),
    Quantity("competing_concentration", "Competing ion concentration", "condition", "molarity",
             "ion concentration|coexisting ion concentration|ionic strength|"
             "coexisting metal concentration|competing metal concentration|"
             "共存离子浓度|竞争离子浓度|离子强度", log=True),
    # A biochar has an alkalinity too, so the bare word means this one only beside a unit of it.
    Quantity("water_alkalinity", "Water alkalinity", "condition", "alkalinity",
             "alkalinity|total alkalinity|alk|solution alkalinity|alcalinidade|alcalinidad|alcalinité|alkalinität|"
             "碱度|总碱度", high=1e5),
    Quantity("cycle", "Cycle", "condition", "none",
             "cycles|cycle no|cycle nr|cycle number|no of cycles|number of cycles|reuse cycle|reuse cycles|"
             "regeneration cycle|regeneration cycles|adsorption cycle|adsorption desorption cycle|cycle times|"
             "recycle times|recycling times|regeneration times|reuse times|ciclo|ciclos|zyklus|"
             "循环|循环次数|再生次数|重复使用次数", high=1000),
    Quantity("stirring_speed", "Stirring speed", "condition", "speed",
             "rpm|agitation|agitation speed|shaking speed|stirring rate|转速|搅拌速度|振荡速度", 0, 3e4),
    Quantity("q", "Uptake q", "target", "uptake",
             "qe|qt|qeq|qe exp|qt exp|q exp|cs|uptake|capacity|adsorption capacity|sorption capacity|adsorbed amount|"
             "measured q|q measured|measured qe|qe measured|measured qt|qt measured|measured uptake|"
             "beladung|adsorbed|adsorption|amount adsorbed|adsorption amount|"
             "equilibrium adsorption capacity|吸附量|吸附容量|平衡吸附量", -inf, 1e4),
    Quantity("q_sd", "Standard deviation of q", "outcome", "uptake",
             "qe sd|qt sd|sd q|sd qe|sd qt|q std|qe std|qt std|q stdev|qe stdev|qt stdev"),
    Quantity("ce", "Final concentration", "outcome", "concentration",
             "cf|ct|ceq|cw|caq|ce measured|measured ce|residual|c final|"
             "equilibrium concentration|residual concentration|remaining concentration|"
             "平衡浓度|剩余浓度|残余浓度|最终浓度", -inf),
    Quantity("removal", "Removal", "outcome", "percent",
             "re|efficiency|removal efficiency|removal rate|removal percentage|percent removal|adsorption efficiency|"
             "measured removal|removal measured|adsorbed|adsorption|去除率|去除效率|吸附率|吸附效率", -inf, 105),
    Quantity("ph_afterwards", "pH afterwards", "outcome", "none", high=14),
    Quantity("ce_sd", "Standard deviation of Ce", "outcome", "concentration", "ce sd|sd ce|ce std|ce stdev"),
    Quantity("removal_sd", "Standard deviation of the removal", "outcome", "percent", "removal sd|sd removal"),
    Quantity("replicates", "Number of replicates", "outcome", "none", "no of replicates|n replicates|重复次数",
             1, 1000),
    # Before the share, since mg/g is a unit of that too.
    Quantity("q_desorbed", "Amount desorbed", "outcome", "uptake",
             "desorbed|desorption|desorbed amount|desorption amount|desorption capacity|q des|解吸量|脱附量",
             -inf, 1e4),
    Quantity("desorption_efficiency", "Desorption efficiency", "outcome", "percent",
             "desorbed|desorption|desorption rate|desorption ratio|desorption percentage|elution efficiency|"
             "dessorção|desorción|解吸率|解吸效率|脱附率", -inf, 150),
    Quantity("absorbance", "Absorbance", "outcome", "none",
             "abs|final abs|abs final|final absorbance|ae|optical density|od|"
             "absorbância|absorbancia|extinktion|吸光度|吸光值", -inf),
    Quantity("dilution", "Dilution factor", "outcome", "none", "稀释倍数"),
]
# fmt: on
GLOSSARY = {quantity.name: quantity for quantity in _QUANTITIES}


def label(name: str, basis: str | None = None) -> str:
    """An axis label with the unit. A user's own column keeps its header."""
    quantity = GLOSSARY.get(name)
    if quantity is None:
        return name
    weighed = f" as {basis}" if basis and quantity.dimension in ("uptake", "concentration") else ""
    return f"{quantity.label} ({quantity.unit}{weighed})" if quantity.unit else quantity.label


def in_words(name: str) -> str:
    """An input within a sentence: `pore volume`, but `Ca content`. A user's own column keeps its header."""
    if name == "ceiling":  # the comma of its label would split a list
        return "C0/dose"
    text = GLOSSARY[name].label if name in GLOSSARY else name
    is_word = name in GLOSSARY and text[:3].istitle() and text[:3].isalpha()
    return text[0].lower() + text[1:] if is_word else text


def with_unit(name: str, value: float | str) -> str:
    """A setting in a sentence: `contact time 60 min`, or `competing ion: nitrate`."""
    if isinstance(value, str):
        return f"{in_words(name)}: {value}"
    unit = GLOSSARY[name].unit if name in GLOSSARY else None
    return f"{in_words(name)} {value:.4g} {unit or ''}".strip()


def is_label(name: str | None) -> bool:
    """Whether it is a quantity of the glossary that holds text, such as the material."""
    return name in GLOSSARY and GLOSSARY[str(name)].dimension is None


def is_condition(name: str | None) -> bool:
    """Whether it is a quantity of the glossary that is set for a flask, such as the pH."""
    return name in GLOSSARY and GLOSSARY[str(name)].role == "condition"


def is_log(name: str) -> bool:
    """Whether the input is best seen on a logarithmic scale."""
    return name in GLOSSARY and GLOSSARY[name].log
