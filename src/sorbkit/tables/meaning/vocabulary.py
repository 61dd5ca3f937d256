"""Words that say what kind of thing a title, a header or a row is, though they name no quantity."""

import re
from enum import Enum

from sorbkit.experiments.columns import Said
from sorbkit.system.text import tidy

# A longer text is a sentence, and none of these.
_LONGEST = 200


class Statistic(Enum):
    """What a summary row or column holds. Each value is the pattern of its names."""

    MEAN = r"mean( value)?s?|averages?|avg\.?|aver?\.?|m[eé]dia|promedio|moyenne|mittel(wert)?|平均值?|均值|x̄"
    SD = (
        r"±? ?(s\.?d\.?|st(an)?d(ard)?\.? ?dev(iation|\.)?|std\.?|st\.? ?dev(\.[sp]?)?|sigma|σ|desvio( padr[aã]o)?|"
        r"desviaci[oó]n( est[aá]ndar)?|[ée]cart.type|stabw\.?|standardabweichung|标准偏?差)|±"
    )
    ERROR = r"±? ?(s\.?e\.?m?|(std\.? |standard )?err(or|o)?s?( bars?)?|uncertainty|fehler|误差|标准误)"
    SPREAD = r"%? ?(rsd|cv) ?(\(?%\)?)?|variance"
    SUM = r"(sub|grand )?totals?|sum|summe|合计|总计"
    MEDIAN = r"median|中位数"
    LEAST = r"min(imum)?\.?|最小值"
    MOST = r"max(imum)?\.?|最大值"


SPREADS = (Statistic.SD, Statistic.ERROR, Statistic.SPREAD)
_EQUATIONS = (
    r"langmuir|freundlich|te[mn]p?kin|sips|t[oó]th|hill|redlich|peterson|dubinin|radushkevich|d-r|r-p|elovich|avrami|"
    r"pseudo|(first|second|1st|2nd)[- ]order|pfo|pso|准[一二]级|weber|morris|intra-?particle|"
    r"van.? ?t.? ?hoff|thomas|yoon"
)
_FITTED = re.compile(
    rf"(?<![a-z])({_EQUATIONS}|fit(s|ted|ting)?|calc?(?!\.? ?t[ei]m)|predicted|pred|"
    r"model(s|l?ed)?|theor\w*|ajuste|modelo)(?![a-z])|"
    r"拟合|预测|模型"
)
_PARAMETER = re.compile(
    r"q[ _,]?(m|max|0|s|d|e?[ _,]?calc?)|k[ _]?([lftdsrpch12]|id|ip|int|diff|rp|eq|ads)|"
    r"(adj\w*\.? ?)?r(\^?2|[ -]squared?)|r[ _]?l|"
    r"1/n|slope|intercept|rmse|sse|aicc?|(χ|chi)\^?2|(δ|∆|d|delta ?)[ghs][°o0]?|斜率|截距"
)
_EXPERIMENT = re.compile(
    r"isot[h]?[eé]rm|\b(iso|kin)\b|[kc]in[eé]ti[ckq]|equilibri|thermo|termodin|effect|efeito|efecto|effet|einfluss|influence|"
    r"regenera|re-?use|recycl|\bcycles?\b|desorption|co-?exist|compet|\bions\b|\bedge\b|\bvs\b|versus|variation|"
    r"等温|动力学|热力学|影响|再生|循环|共存"
)
_COEXISTING = re.compile(r"co-?exist|compet|interfer|background|共存|竞争")
_ELUENT = re.compile(
    r"([\d.]+ ?(m|mol/l|mm|%) )?(hcl|hno3|h2so4|naoh|koh|nacl|kcl|cacl2|nahco3|na2co3|(na2-?)?edta|(m?eth|etoh|meoh)"
    r"(anol)?|acetone|(acetic|citric) acid|(di |distilled |deioni[sz]ed )?water|h2o)( \(?[\d.]+ ?(m|mol/l|mm|%)\)?)?"
)
_STANDARDS = re.compile(
    r"calibra|standards?\b(?! (dev|err))|\bstds?\b|\bcal\b|padr[aãoõ]|patr[oó]n|[ée]talon|kalibr|"
    r"标准?曲|标准[溶样]|标样|标液"
)
_COLUMN_RUN = re.compile(r"effluent|outlet|outflow|breakthrough|flow ?rate|bed (height|depth|volume)|穿透|出水")
# An effluent may be a waste water, but these are only ever said of a bed. So is a flow, unless it is the furnace's gas.
_BED = re.compile(
    r"breakthrough|bed (height|depth|volume|length)|(fixed|packed).?bed|^columns?( ?\d+)?$|"
    r"column (stud|test|experiment|run|adsorption|data)|穿透|固定床|动态吸附"
)
_BED_SETTING = re.compile(
    r"(feed |volumetric )?flow( ?rate)?|(bed|column) (height|depth|length|diameter|porosity)|(inner|internal) diameter|"
    r"(inlet|influent|feed) conc\w*\.?|dead volume|ebct|流[速量]|床层?高度?|柱高|内径|进水浓度"
)
_FLOW, _OF_A_GAS = (
    re.compile(r"\d ?m?l ?/ ?(min|h)\b"),
    re.compile(r"\b(n2|co2|ar|air)\b|nitrogen|argon|gas|pyrol|steam"),
)
_REPLICATE = re.compile(
    r"r|rep\w*|r[eé]plica\w*|trial|run|test|exp\w*|reading|measurement|parallel|dup\w*|no|#|平行|重复"
)
_NUMBERED = re.compile(r"(?P<stem>.*?)[ ._#-]*(?:(?P<digits>\d{1,2})|\b(?P<letters>i{1,3}|[a-f]))")
_BLANK = re.compile(r"blanks?|branco|blanco|blanc|blindwert|空白|.*\b(no|without) (adsorbent|biochar|char)\)?")
# What was done to the biochar or to a solution, and not in the flask: `dried at 80 °C`, `a 1000 mg/L stock`.
_OTHER_STEP = re.compile(
    r"\b(dried|drying|washed|oven|centrifug|stored|soak|impregn|activated (at|with|for)|stock|"
    r"presence|elu[et]|acidif|calibrated|precipitat|preserv|rinsed)|烘干|离心"
)
# Measurements of the biochar alone, which have a temperature, a time and a pH of their own.
_CHARACTERISATION = re.compile(
    r"characteri[sz]|caracteriz|propert|\b(bet|xrd|xps|ftir|sem|tga|cec)\b|pzc|ph drift|degass|titration|proximate|表征"
)
# A pivot table's headers.
_PIVOT = re.compile(r"row labels|行标签|(sum|count|max|min|stdd?ev) of .+|(求和|平均值|计数)项.*")
_DESCRIBES_MATERIAL = re.compile(
    r"area|pore|porosity|content|loading|groups?\b|carboxyl|phenol|lactone|acidi|basic|alkalin|exchangeable|yield|zeta|"
    r"volatile|moisture|density|magneti|conductiv|fixed carbon|number\b|ratio|size|含量|产率|孔"
)
_SET = re.compile(r"\b(initial|added|dos(e|age)|c0|nominal|set|background)\b|初始|添加")
_AFTERWARDS = re.compile(
    r"\b(final|after|post|spent|residual|remaining|released?|leached|desor\w+|removed|sorbed|equilibrium|eq|filtrate|"
    r"supernatant)\b|吸附后|最终"
)
# `Post-treatment` and `Final activation temperature` come before any flask.
_OF_MAKING = re.compile(
    r"pyrol|heat|carboni|calcin|activ|modif|wash|treat(?!ed (water|solution))|dry|moisture|final temp"
)
# Words of a sentence that only states conditions.
_OF_CONDITIONS = re.compile(
    r"notes?|conditions?|experiments?|tests?|runs?|flasks?|each|was|were|is|are|performed|conducted|carried|out|done|"
    r"kept|held|fixed|constant|adjusted|shak\w+|stirr\w+|unless|otherwise|stated|noted|throughout|concentrations?|per"
)
# Two columns that differ by such a word are two steps in working out one result, and not two materials.
_STEP = re.compile(
    r"initial|before|start|0|final|实[验测]值?|after|end|eq\w*|measured|observed|obs|exp\w*|corr\w*|(un)?diluted|actual|"
    r"real|net|total|read\w*|instrument|icp\S*|aas|nominal|adj\w*|norm\w*|ratio|sample|per .*|"
    r"low(er)?|high(er)?|upper|\(?input\)?|limit"
)
# Letters and a pyrolysis temperature, as most biochars are named.
LIKE_BC500 = re.compile(r"[A-Za-z-]*[A-Z][A-Za-z]*[- ]?[2-9]\d0[\w-]{0,8}")
# Words that any title or sheet name may have, and that say nothing of what was tested.
_FILLER = re.compile(
    r"(sheet|tabelle|hoja|feuil|foglio|planilha|plan|folha|ark|blad|list|лист|table|tab|tabela|tabla|fig|figure|page|"
    r"part|set|batch|block|group|series|exp|experiment|test|run|trial|rep|replicate|day|week|v|version|工作表|表|图)s?"
    r"\.?s?\d*[a-z]?|"
    r"data|dados|datos|daten|donn[ée]es|dataset|results?|resultados|values?|all|main|new|old|final|copy|c[oó]pia|"
    r"kopie|backup|summary|plots?|origin|prism|graphs?|charts?|calc\w*|work\w*|analys[ie]s|stud(y|ies)|experimental|measured|"
    r"measurements?|train(ing)?|validation|linear\w*|clean\w*|processed|original|supplementary|"
    r"(ad|bio|ab)?so[rp]*tion|removal|uptake|capacity|contact|initial|solution|adsorbent|adsorbate|sample|material|"
    r"of|on|onto|by|for|at|in|the|and|with|from|to|using|de|do|da|du|del|des|different|various|"
    r"数据|实验|原始数据|结果|汇总|吸附|副本"
)


def _plain(text: str) -> str:
    return tidy(text[:_LONGEST]).casefold().rstrip(":= ")


def statistic(text: str) -> Statistic | None:
    """The statistic that the whole text names."""
    plain = re.sub(r"(?<=\w) ?\((n ?= ?\d+|%)\)$", "", _plain(text))
    return next((kind for kind in Statistic if re.fullmatch(kind.value, plain)), None)


def mentions_fit(text: str) -> bool:
    """Whether it speaks of an equation, or of values that were calculated from one."""
    return bool(_FITTED.search(_plain(text)))


def names_equation(text: str) -> bool:
    return bool(re.search(rf"(?<![a-z])({_EQUATIONS})(?![a-z])", _plain(text)))


def is_parameter(text: str) -> bool:
    """Whether it names a result of a fit, such as `KL (L/mg)` or `R²`."""
    return bool(_PARAMETER.fullmatch(re.sub(r" ?[(\[].*", "", _plain(text))))


def mentions_experiment(text: str) -> bool:
    return bool(_EXPERIMENT.search(_plain(text)))


def mentions_coexisting(text: str) -> bool:
    return bool(_COEXISTING.search(_plain(text)))


def is_eluent(text: str) -> bool:
    return bool(_ELUENT.fullmatch(_plain(text)))


def mentions_standards(text: str) -> bool:
    return bool(_STANDARDS.search(_plain(text).replace("_", " ")))


def mentions_column_run(text: str) -> bool:
    return bool(_COLUMN_RUN.search(_plain(text).replace("_", " ")))


def mentions_bed(text: str) -> bool:
    plain = _plain(text).replace("_", " ")
    is_pumped = _FLOW.search(plain) and not _OF_A_GAS.search(plain)
    return bool(_BED.search(plain) or is_pumped) and "batch" not in plain


def is_bed_setting(text: str) -> bool:
    """Whether it names something that is set for a column, such as `Flow rate (mL/min)`."""
    return bool(_BED_SETTING.fullmatch(re.sub(r" ?[(\[].*", "", _plain(text))))


def numbered(text: str) -> tuple[str, int] | None:
    """`Trial 2`, `R2`, `II` and `b` are each a stem, which may be empty, and the number 2."""
    if not (match := _NUMBERED.fullmatch(_plain(text))):
        return None
    letters = match["letters"] or ""
    number = (
        int(match["digits"]) if match["digits"] else len(letters) if "i" in letters else ord(letters) - ord("a") + 1
    )
    return match["stem"], number


def is_replicate(text: str) -> bool:
    """Whether it is a numbered word for a replicate."""
    return bool((found := numbered(text)) and _REPLICATE.fullmatch(found[0]))


def is_blank(text: str) -> bool:
    """Whether it names a flask with no adsorbent."""
    return bool(_BLANK.fullmatch(_plain(text)))


def mentions_other_step(text: str) -> bool:
    return bool(_OTHER_STEP.search(_plain(text)))


def mentions_characterisation(text: str) -> bool:
    return bool(_CHARACTERISATION.search(_plain(text).replace("_", " ")))


def is_pivot_header(text: str) -> bool:
    return bool(_PIVOT.fullmatch(_plain(text)))


def says_of_values(header: str) -> Said | None:
    plain = _plain(header).replace("_", " ")
    if _AFTERWARDS.search(plain):
        is_of_making = _OF_MAKING.search(plain) and "sorption" not in plain
        return Said.PROPERTY if is_of_making else Said.AFTERWARDS
    return Said.SET if _SET.search(plain) else Said.PROPERTY if _DESCRIBES_MATERIAL.search(plain) else None


def other_words(text: str) -> int:
    """How many words say something else than that these were an experiment's conditions."""
    words = re.findall(r"[^\W\d_]{3,}", _plain(text))
    return sum(
        not (_FILLER.fullmatch(own) or _OF_CONDITIONS.fullmatch(own) or _EXPERIMENT.search(own)) for own in words
    )


def is_step(text: str) -> bool:
    return bool(_STEP.fullmatch(_plain(text).rstrip(".")))


def is_filler(word: str) -> bool:
    return bool(_FILLER.fullmatch(_plain(word)))
