"""The study's roles, options and extra tables, declared once for the page's widgets and the command's flags."""

from dataclasses import replace

from core.kansei.market import COSTS_TABLE, RIVALS_TABLE
from core.rules import RULES_TABLE
from core.study import PRESET, SEED, ExtraTable, Option, Role

ROLES = (
    Role("words", "Word", "A column that holds ratings.", many=True),
    Role("elements", "Form element", "A feature of the product, such as its shape.", many=True),
    Role("respondent", "Respondent", "Who gave the row. It is stored as a number.", tells_rows_apart=False),
    Role("product", "Product", "The name of the rated product.", tells_rows_apart=False),
    Role(
        "task",
        "Task",
        "In a choice survey, the number that a set of alternatives shares.",
        tells_rows_apart=False,
    ),
    Role(
        "chosen",
        "Chosen",
        "In a choice survey, the mark on the chosen row, or the chosen alternative's number.",
    ),
)

OPTIONS = (
    PRESET,
    SEED,
    Option(
        "continuous",
        "Quantities",
        "",
        "The elements that are quantities, not levels: 'Price; Weight'. Empty: worked out from their values.",
        of_file=True,
        repeats=True,
    ),
    Option(
        "scale",
        "Scale",
        "",
        "Of every word, '1 to 7', or of some: 'Liking=0 to 10; Q2=1 to 5'. Empty: read from the answers.",
        of_file=True,
    ),
    Option(
        "ends",
        "Ends of the scales",
        "",
        "What the low and the high end mean: 'Q1=Plain:Elegant; Q2=Light:Heavy'.",
        of_file=True,
    ),
    Option(
        "best_rank",
        "Best rank",
        "ask",
        "For rankings: the number that marks the best.",
        ("ask", "lowest", "highest"),
        of_file=True,
    ),
    Option(
        "product_names",
        "Product names",
        "",
        "The product table's column of names. Empty: worked out.",
        of_file=True,
    ),
    Option(
        "product_elements",
        "Product elements",
        "",
        "The product table's elements: 'Shape; Lid'. Empty: those whose levels recur.",
        of_file=True,
    ),
    Option(
        "product_order",
        "Order of the products",
        "",
        "For headings that name no product: 'Mug B; Mug A'. Empty: the product table's order.",
        of_file=True,
    ),
)

EXTRAS = (
    ExtraTable(
        "products",
        "Product table",
        "A row a product: its name, then its form elements. A wide survey needs it.",
        headings=("Product", "Shape", "Colour"),
        beside="words",
    ),
    ExtraTable(
        "choices",
        "Choice survey",
        "Beside ratings: choices among the same product's forms. A row an alternative, with its task and a mark.",
        headings=("Respondent", "Task", "Shape", "Price", "Chosen"),
        as_written=True,
        beside="words",
    ),
    RULES_TABLE,
    replace(RIVALS_TABLE, beside="chosen"),
    replace(COSTS_TABLE, beside="chosen"),
)
