"""The furniture, things, colours and names that scenarios draw on."""

from collections.abc import Sequence

from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    Print,
    document,
    packaging,
    sticker,
)

COLOURS = ("red", "blue", "green", "yellow", "purple", "black", "white")
"""Far enough apart to name from a small picture. Orange is left to the fruit."""
BRIGHT = COLOURS[:5]
NAMES = ("Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Ivo", "Priya")
BRANDS = ("Fernhill", "Marwick", "Oakley's", "Tamsin", "Brightwell", "Corvo", "Halden")

BED = Kind("bed", "bed", "surface")
BENCH = Kind("bench", "bench", "surface")
COFFEE_TABLE = Kind("coffee_table", "coffee table", "surface")
CONSOLE = Kind("console_table", "console table", "surface")
COUNTER = Kind("countertop", "counter", "surface")
DESK = Kind("desk", "desk", "surface")
DINING_TABLE = Kind("breakfast_table", "dining table", "surface")
NIGHTSTAND = Kind("nightstand", "nightstand", "surface")
STOVE = Kind("stove", "stove", "surface")
CART = Kind("serving_cart", "cart", "surface")
ISLAND = Kind("kitchen_island", "island", "surface")
RACK = Kind("rack", "rack", "surface")
SHELF = Kind("grocery_shelf", "shelf", "surface")
SHOP_FITTINGS = (SHELF, CONSOLE, RACK)

CABINET = Kind("bottom_cabinet", "cabinet", "cupboard")
FREEZER = Kind("freezer", "freezer", "cupboard")
FRIDGE = Kind("fridge", "fridge", "cupboard")
BIN = Kind("trash_can", "bin", "bin")
HAMPER = Kind("hamper", "hamper", "bin")
SINK = Kind("sink", "sink", "bin")

BACKPACK = Kind("backpack", "backpack", "holder")
BASKET = Kind("wicker_basket", "basket", "holder")
CRATE = Kind("crate", "crate", "holder")
POT = Kind("stockpot", "pot", "holder")
TRAY = Kind("tray", "tray", "tray")

APPLE = Kind("apple", "apple")
BANANA = Kind("banana", "banana")
BREAD = Kind("bread", "bread")
CARROT = Kind("carrot", "carrot")
CUCUMBER = Kind("cucumber", "cucumber")
LEMON = Kind("lemon", "lemon")
MUSHROOM = Kind("mushroom", "mushroom")
ONION = Kind("onion", "onion")
ORANGE = Kind("orange", "orange")
PEAR = Kind("pear", "pear")
POTATO = Kind("potato", "potato")
TOMATO = Kind("tomato", "tomato")

BALL = Kind("ball", "ball")
BOOK = Kind("hardback", "book")
BOTTLE = Kind("bottle", "bottle")
BOWL = Kind("bowl", "bowl")
BOX = Kind("box", "box")
CAN = Kind("can", "can")
CANDLE = Kind("candle", "candle")
CARD = Kind("card", "card")
CARTON = Kind("carton", "carton")
GLASS = Kind("water_glass", "glass")
HAMMER = Kind("hammer", "hammer")
HAT = Kind("hat", "hat")
JAR = Kind("jar", "jar")
KNIFE = Kind("carving_knife", "knife")
MUG = Kind("mug", "mug")
PAPER = Kind("paper_sheet", "paper")
PILLS = Kind("pill_bottle", "pill bottle")
PLANT = Kind("pot_plant", "plant")
PLUG = Kind("plug", "plug")
SAUCER = Kind("saucer", "saucer")
SCISSORS = Kind("scissors", "scissors", plural=True)
SOCK = Kind("sock", "sock")
SUNGLASSES = Kind("sunglasses", "sunglasses", plural=True)
T_SHIRT = Kind("t_shirt", "shirt")
TEDDY = Kind("teddy_bear", "teddy bear")
TOY_CAR = Kind("toy_car", "toy car")
WATER = Kind("water_bottle", "water bottle")

HALF_A_BOTTLE = 0.58
"""`fill` goes up to the shoulder, above which a bottle holds a little more."""
BIG_BOX = Item(BOX, label=packaging("Copier Paper", net="500 sheets"), shape="large")
"""Something to hide a thing behind."""

BELONGINGS = (BALL, BOOK, CANDLE, HAMMER, HAT, MUG, TEDDY, TOY_CAR, WATER)
"""Things that nobody would take for one another."""

_TABLES = {
    "kitchen": (COUNTER, DINING_TABLE),
    "living_room": (COFFEE_TABLE, CONSOLE),
    "bedroom": (DESK, BED),
}


def tables(draft: Draft, count: int) -> list[Entity]:
    """Up to six broad surfaces, each with a name of its own, two to a room and room by room."""
    rooms = draft.dice.shuffled(_TABLES)
    sites = [(kind, room) for room in rooms for kind in draft.dice.shuffled(_TABLES[room])]
    return [draft.stage.furnish(kind, room) for kind, room in sites[:count]]


def coloured(draft: Draft, kind: Kind, count: int) -> list[Item]:
    return [Item(kind, colour) for colour in draft.dice.sample(COLOURS, count)]


def paper(title: str, lines: Sequence[str], renderer: str = "instruction_sheet") -> Item:
    return Item(PAPER, label=document(title, [line.upper() for line in lines], renderer))


def packet(label: Print) -> Item:
    return Item(BOX, label=label, shape="small")


def plug(number: int) -> Item:
    return Item(PLUG, label=sticker(str(number)), mark=str(number))
