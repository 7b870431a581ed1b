"""Small ontologies, written for the tests."""

from rulebound.ontology.graph import open_graph
from rulebound.ontology.sources import Ontologies

OBO = r"""format-version: 1.2
import: other.obo

[Term]
id: T:1
name: disease
disjoint_from: T:20 ! body part

[Term]
id: T:2
name: lung disease
synonym: "pulmonary disorder" EXACT []
synonym: "chest trouble" RELATED []
is_a: T:1 ! disease
relationship: R:1 T:22 ! lung

[Term]
id: T:3
name: asthma
alt_id: T:33
synonym: "wheezing" BROAD []
synonym: "the \"tight\" chest" EXACT []
is_a: T:2 {source="x"} ! lung disease

[Term]
id: T:4
name: common cold
synonym: "cold" EXACT []
is_a: T:1

[Term]
id: T:5
name: chill
synonym: "cold" EXACT []

[Term]
id: T:6
name: obsolete phthisis
is_obsolete: true
replaced_by: T:7

[Term]
id: T:7
name: lung tumor
synonym: "LT" EXACT []
is_a: T:2

[Term]
id: T:8
name: obsolete vapors
is_obsolete: true
consider: T:5

[Term]
id: T:20
name: body part

[Term]
id: T:21
name: chest
is_a: T:20

[Term]
id: T:22
name: lung
is_a: T:20
relationship: part_of T:21

[Term]
id: T:23
name: alveolus
is_a: T:20
relationship: part_of T:22

[Typedef]
id: part_of
name: part of
is_transitive: true

[Typedef]
id: R:1
name: located in
domain: T:1
range: T:20
"""

EDGES = """source\tmetaedge\ttarget
Compound::1\tCtD\tDisease::1
Disease::1\tDaG\tGene::1
Gene::1\tGiG\tGene::2
Compound::2\tCbG\tGene::2
"""
NODES = """id\tname\tkind\tsynonyms
Compound::1\taspirin\tCompound\tacetylsalicylic acid
Compound::2\tmetformin\tCompound\t
Disease::1\tgout\tDisease\t
Disease::2\tmalaria\tDisease\t
Gene::1\tABCG2\tGene\t
Gene::2\tSLC22A1\tGene\t
"""
METAEDGES = """metaedge\tabbreviation
Compound - treats - Disease\tCtD
Disease - associates - Gene\tDaG
Gene - interacts - Gene\tGiG
Compound - binds - Gene\tCbG
"""


def graph(*paths, **options):
    return open_graph(Ontologies(tuple(map(str, paths)), **options))
