from mcplay.errors import McplayError
from mcplay.tui.widgets.form import Field, Form


class Pizza(Form):
    def __init__(self, **chosen):
        fields = [
            Field("size", "Size", "Across."),
            Field("crust", "Crust", "The base.", ("thin", "deep"), advanced=True),
            Field("slices", "Slices", "How many.", advanced=True),
        ]
        super().__init__("Pizza", "Order", fields, chosen)

    def defaults(self, chosen):
        return {"size": 12, "crust": "thin", "slices": 8}

    def read(self, values):
        if not values["size"].isdigit():
            raise McplayError("size must be a number.")
        return values, "Ready."


async def test_a_form_shows_what_matters_or_differs_and_the_rest_on_request(app):
    async with app() as seat:
        seat.app.push_screen(Pizza(crust="thin", slices=6))
        await seat.sees("Size", "Slices", "More settings")
        assert "Crust" not in seat.text
        await seat.click("More settings")
        await seat.sees("Crust", "The base.")
        assert "More settings" not in seat.text


async def test_enter_on_more_settings_shows_them_and_does_not_submit(app):
    orders = []
    async with app() as seat:
        seat.app.push_screen(Pizza(), orders.append)
        await seat.on("Pizza")
        await seat.press("down")
        await seat.sees("Crust, Slices.")
        await seat.press("enter")
        await seat.sees("The base.")
        await seat.press("right", "enter")
        await seat.until(lambda: orders)
    assert orders == [{"size": "12", "crust": "deep", "slices": "8"}]


async def test_a_form_stays_open_on_an_error_which_goes_with_its_cause(app):
    async with app() as seat:
        seat.app.push_screen(Pizza())
        await seat.on("Pizza")
        await seat.press("x", "enter")
        await seat.sees("✗ Size must be a number.")
        await seat.press("backspace")
        await seat.sees("Ready.")
