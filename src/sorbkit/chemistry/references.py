"""The works that reports cite."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Reference:
    """Each of the `authors` is a surname, a comma and initials."""

    authors: tuple[str, ...]
    year: int
    title: str
    source: str

    @property
    def cited(self) -> str:
        """`Ho and McKay, 1999`."""
        first, *others = (author.partition(",")[0] for author in self.authors)
        names = f"{first} et al." if len(others) > 1 else " and ".join([first, *others])
        return f"{names}, {self.year}"

    def __str__(self) -> str:
        return f"{', '.join(self.authors)} ({self.year}). {self.title}. {self.source}."


def _work(authors: str, year: int, title: str, source: str) -> Reference:
    return Reference(tuple(authors.split("; ")), year, title, source)


# fmt: off
LANGMUIR = _work(
    "Langmuir, I.", 1918, "The adsorption of gases on plane surfaces of glass, mica and platinum",
    "Journal of the American Chemical Society 40, 1361–1403")
FREUNDLICH = _work(
    "Freundlich, H.", 1906, "Über die Adsorption in Lösungen", "Zeitschrift für Physikalische Chemie 57, 385–470")
SIPS = _work("Sips, R.", 1948, "On the structure of a catalyst surface", "Journal of Chemical Physics 16, 490–495")
TEMKIN = _work(
    "Temkin, M.I.; Pyzhev, V.", 1940, "Kinetics of ammonia synthesis on promoted iron catalysts",
    "Acta Physicochimica URSS 12, 327–356")
REDLICH_PETERSON = _work(
    "Redlich, O.; Peterson, D.L.", 1959, "A useful adsorption isotherm", "Journal of Physical Chemistry 63, 1024")
DUBININ_RADUSHKEVICH = _work(
    "Dubinin, M.M.; Radushkevich, L.V.", 1947, "The equation of the characteristic curve of activated charcoal",
    "Proceedings of the Academy of Sciences of the USSR, Physical Chemistry Section 55, 331")
HALL = _work(
    "Hall, K.R.; Eagleton, L.C.; Acrivos, A.; Vermeulen, T.", 1966,
    "Pore- and solid-diffusion kinetics in fixed-bed adsorption under constant-pattern conditions",
    "Industrial & Engineering Chemistry Fundamentals 5, 212–223")
LAGERGREN = _work(
    "Lagergren, S.", 1898, "Zur Theorie der sogenannten Adsorption gelöster Stoffe",
    "Kungliga Svenska Vetenskapsakademiens Handlingar 24(4), 1–39")
HO_MCKAY = _work(
    "Ho, Y.S.; McKay, G.", 1999, "Pseudo-second order model for sorption processes", "Process Biochemistry 34, 451–465")
CHIEN_CLAYTON = _work(
    "Chien, S.H.; Clayton, W.R.", 1980,
    "Application of Elovich equation to the kinetics of phosphate release and sorption in soils",
    "Soil Science Society of America Journal 44, 265–268")
WEBER_MORRIS = _work(
    "Weber, W.J.; Morris, J.C.", 1963, "Kinetics of adsorption on carbon from solution",
    "Journal of the Sanitary Engineering Division 89(2), 31–60")
ARRHENIUS = _work(
    "Arrhenius, S.", 1889, "Über die Reaktionsgeschwindigkeit bei der Inversion von Rohrzucker durch Säuren",
    "Zeitschrift für Physikalische Chemie 4, 226–248")
LIMA = _work(
    "Lima, E.C.; Hosseini-Bandegharaei, A.; Moreno-Piraján, J.C.; Anastopoulos, I.", 2019,
    "A critical review of the estimation of the thermodynamic parameters on adsorption equilibria. Wrong use of "
    "equilibrium constant in the Van't Hoof equation for calculation of thermodynamic parameters of adsorption",
    "Journal of Molecular Liquids 273, 425–434")
RADKE_PRAUSNITZ = _work(
    "Radke, C.J.; Prausnitz, J.M.", 1972, "Thermodynamics of multi-solute adsorption from dilute liquid solutions",
    "AIChE Journal 18, 761–768")
BUTLER_OCKRENT = _work(
    "Butler, J.A.V.; Ockrent, C.", 1930, "Studies in electrocapillarity. III",
    "Journal of Physical Chemistry 34, 2841–2859")
GLUECKAUF = _work(
    "Glueckauf, E.", 1955,
    "Theory of chromatography. Part 10. Formulae for diffusion into spheres and their application to chromatography",
    "Transactions of the Faraday Society 51, 1540–1551")
BOHART_ADAMS = _work(
    "Bohart, G.S.; Adams, E.Q.", 1920, "Some aspects of the behavior of charcoal with respect to chlorine",
    "Journal of the American Chemical Society 42, 523–544")
THOMAS = _work(
    "Thomas, H.C.", 1944, "Heterogeneous ion exchange in a flowing system",
    "Journal of the American Chemical Society 66, 1664–1666")
YOON_NELSON = _work(
    "Yoon, Y.H.; Nelson, J.H.", 1984,
    "Application of gas adsorption kinetics I. A theoretical model for respirator cartridge service life",
    "American Industrial Hygiene Association Journal 45, 509–516")
CHU = _work(
    "Chu, K.H.", 2020,
    "Breakthrough curve analysis by simplistic models of fixed bed adsorption: in defense of the century-old "
    "Bohart–Adams model", "Chemical Engineering Journal 380, 122513")
YAN = _work(
    "Yan, G.; Viraraghavan, T.; Chen, M.", 2001, "A new model for heavy metal removal in a biosorption column",
    "Adsorption Science & Technology 19, 25–43")
CLARK = _work(
    "Clark, R.M.", 1987, "Evaluating the cost and performance of field-scale granular activated carbon systems",
    "Environmental Science & Technology 21, 573–580")
HUTCHINS = _work(
    "Hutchins, R.A.", 1973, "New method simplifies design of activated-carbon systems",
    "Chemical Engineering 80(19), 133–138")
PARKHURST_APPELO = _work(
    "Parkhurst, D.L.; Appelo, C.A.J.", 2013, "Description of input and examples for PHREEQC version 3",
    "U.S. Geological Survey Techniques and Methods, book 6, chapter A43")
HURVICH_TSAI = _work(
    "Hurvich, C.M.; Tsai, C.-L.", 1989, "Regression and time series model selection in small samples",
    "Biometrika 76, 297–307")
DUNNETT = _work(
    "Dunnett, C.W.", 1955, "A multiple comparison procedure for comparing several treatments with a control",
    "Journal of the American Statistical Association 50, 1096–1121")
KRAMER = _work(
    "Kramer, C.Y.", 1956, "Extension of multiple range tests to group means with unequal numbers of replications",
    "Biometrics 12, 307–310")
RASMUSSEN_WILLIAMS = _work(
    "Rasmussen, C.E.; Williams, C.K.I.", 2006, "Gaussian Processes for Machine Learning", "MIT Press")
VOVK = _work(
    "Vovk, V.", 2015, "Cross-conformal predictors", "Annals of Mathematics and Artificial Intelligence 74, 9–28")
LUNDBERG_LEE = _work(
    "Lundberg, S.M.; Lee, S.-I.", 2017, "A unified approach to interpreting model predictions",
    "Advances in Neural Information Processing Systems 30, 4765–4774")
FRIEDMAN = _work(
    "Friedman, J.H.", 2001, "Greedy function approximation: a gradient boosting machine",
    "Annals of Statistics 29, 1189–1232")
APLEY_ZHU = _work(
    "Apley, D.W.; Zhu, J.", 2020,
    "Visualizing the effects of predictor variables in black box supervised learning models",
    "Journal of the Royal Statistical Society B 82, 1059–1086")
BOX_WILSON = _work(
    "Box, G.E.P.; Wilson, K.B.", 1951, "On the experimental attainment of optimum conditions",
    "Journal of the Royal Statistical Society B 13, 1–45")
BOX_BEHNKEN = _work(
    "Box, G.E.P.; Behnken, D.W.", 1960, "Some new three level designs for the study of quantitative variables",
    "Technometrics 2, 455–475")
JONES_NACHTSHEIM = _work(
    "Jones, B.; Nachtsheim, C.J.", 2011,
    "A class of three-level designs for definitive screening in the presence of second-order effects",
    "Journal of Quality Technology 43, 1–15")
DERRINGER_SUICH = _work(
    "Derringer, G.; Suich, R.", 1980, "Simultaneous optimization of several response variables",
    "Journal of Quality Technology 12, 214–219")
MYERS = _work(
    "Myers, R.H.; Montgomery, D.C.; Anderson-Cook, C.M.", 2016,
    "Response Surface Methodology: Process and Product Optimization Using Designed Experiments", "4th ed. Wiley")
# fmt: on
