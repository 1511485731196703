from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, Kind, clock, scenario, sticker

TICKET = Kind("ticket", "ticket")
GEAR = {
    "heavy rain": Kind("umbrella", "umbrella"),
    "dazzling sun": props.SUNGLASSES,
    "icy wind": Kind("scarf", "scarf"),
}
TOWNS = ("Alder Bay", "Brookfield", "Carrow", "Dunmere", "Eastholm")


@scenario("Decision", tests="planning")
def last_train(draft: Draft) -> None:
    """Work back from an appointment to the last train that makes it, and dress for that town."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    desk, rack, shelf, hall = props.tables(draft, 4)
    count = draft.by_level(5, 6, 6, 7, 7)
    arrivals = [dice.between(9 * 60, 14 * 60, step=5)]
    while len(arrivals) < count:
        arrivals.append(arrivals[-1] + dice.between(15, 25, step=5))
    best = dice.below(count - 1)
    stroll = dice.between(15, 35, step=5)
    early = dice.between(10, 20, step=5) if draft.level >= 1 else 0
    delay = dice.between(10, 25, step=5) if draft.level >= 3 else 0
    # The next train misses by five minutes, so to forget any allowance is to take it.
    appointment = arrivals[best + 1] - 5 + delay + stroll + early
    journey = dice.between(35, 55, step=5)
    departures = [clock(at - journey) for at in arrivals]
    tickets = stage.row(
        [
            Item(TICKET, label=sticker(f"{leaves} TRAIN", f"ARRIVES {clock(at)}"), mark=leaves)
            for leaves, at in zip(departures, arrivals, strict=True)
        ],
        rack,
    )

    towns = dice.sample(TOWNS, len(GEAR))
    weather = dice.shuffled(GEAR)
    gear = stage.row([GEAR[sky] for sky in weather], shelf)
    details = [f"town|{towns[0]}", f"starts at|{clock(appointment)}"]
    details += [f"from the station|{stroll} min walk"]
    details += [f"please arrive|{early} min early"] if early else []
    outlook = dice.shuffled(f"{town}|{sky}" for town, sky in zip(towns, weather, strict=True))
    letter, forecast = stage.row(
        [props.paper("YOUR INTERVIEW", details), props.paper("FORECAST", outlook)], desk
    )

    script.consult(letter)
    script.consult(forecast)
    script.survey(shelf)
    script.inspect(*gear)
    script.survey(rack)
    script.read(*tickets)
    news = f"The radio says that every train is running {delay} minutes late. " if delay else ""
    script.ask(
        f"{news}Which is the latest of these trains that gets me there when they want me? And "
        f"which one thing should I take for the weather there? "
        f"I'll leave the ticket and that thing on {hall}."
    )
    due = clock(arrivals[best])
    script.move(tickets[best], hall, "That is the last train that will do.")
    marks.ends_up(tickets[best], hall, "planning", f"arriving at {due}")
    script.move(gear[0], hall, f"{towns[0]} expects {weather[0]}.")
    marks.ends_up(gear[0], hall, "knowledge", f"for {weather[0]} in {towns[0]}")
    marks.first_try([*tickets[:best], *tickets[best + 1 :], *gear[1:]], [hall], "ocr")
    draft.answers = (count - 1) * len(gear)
