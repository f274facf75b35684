import re
import shlex

import gymnasium
import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.games.blackjack.rules import OBSERVATIONS
from mcplay.runs.run import Run
from mcplay.tui.watch import watch
from tests.tui.conftest import trainer_threads


def new(game="blackjack", **settings):
    return Run.new(get_game(game), **settings)


def shown(seat):
    return seat.screen.views[0].table


def table_with(*wrong):
    """The optimal table, with its two actions swapped in those states."""
    q = np.nan_to_num(mcplay.solve("blackjack").q)
    for state in wrong:
        q[state] = q[state][::-1].copy()
    return Run.imported(get_game("blackjack"), q, "[b]mine")


@pytest.mark.parametrize("method", ["on-policy", "off-policy", "focused", "sarsa"])
async def test_watching_pausing_and_stepping_change_nothing(app, method):
    async with app("watch", new(method=method, seed=7), 200_000) as seat:
        await seat.press("plus", "plus", "plus", "plus")
        await seat.until(lambda: seat.screen.frame and seat.screen.frame.episodes > 10)
        await seat.press("e")
        await seat.on("StepThrough")
        await seat.press("end", "end", "escape")
        await seat.sees("paused")
        await seat.press("minus", "space")
        await seat.finish()
        headless = mcplay.train("blackjack", method, 200_000, seed=7)
        assert shown(seat).q.tobytes() == headless.run.q.tobytes()
        await seat.sees("episode 200,000", f"value {mcplay.score(headless)}", "-0.0431┤")


async def test_it_starts_slowly_and_pausing_stops_it(app):
    async with app("watch", "blackjack") as seat:
        await seat.sees("▶ 1×")
        await seat.until(lambda: seat.screen.frame.episodes > 0)
        await seat.press("space")
        await seat.sees("paused")
        assert 0 < shown(seat).episodes < 10_000
        assert sum(line.count("·") for line in seat.lines[4:14]) == 280 - shown(seat).visited.sum()


async def test_wrong_cells_near_ties_and_their_cost(app):
    async with app("watch", table_with((12, 4, 0), (20, 10, 0))) as seat:
        await seat.sees("from [b]mine", "Not optimal: 2 cells")
        grid = "".join(seat.lines[4:14])
        assert (grid.count("H*"), grid.count("H~"), grid.count("*")) == (1, 1, 1)
        await seat.press("i")
        await seat.sees("hard 20 v 10", "Wrong: “stick” is better")
        await seat.click("H~")
        await seat.sees("hard 12 v 4", "A near tie: “stick” is better, but only by 0.0025.")
        await seat.press("up")
        await seat.sees("hard 13 v 4", "Correct: nothing beats “stick”.")
        await seat.press(*["right"] * 8)
        assert seat.screen.panes.cursor == OBSERVATIONS.index((13, 2, 1))  # past the ace
        await seat.press("escape")
        await seat.sees("cannot be trained", "Not optimal: 2 cells")


async def test_each_view_of_the_grid(app):
    async with app("watch", new("cliff", method="q-learning"), 20_000) as seat:
        await seat.finish()
        assert seat.text.count("▶") == 11 + 1  # the edge path, and the legend
        await seat.sees("It has found the best way, but it falls")
        await seat.click("Value")
        await seat.until(lambda: re.search(r"-12(\.0+)? +-11(\.0+)? +-10", seat.text))
        await seat.press("3")
        await seat.sees("log scale")
        await seat.press("4")
        await seat.until(lambda: "log scale" not in seat.text)
        assert abs(seat.screen.panes.subject.cell_style("Error").values[36]) < 1e-6
        await seat.press("right")
        await seat.sees("row 3, column 0", "-113 100", "Correct: nothing beats “up”.")


async def test_the_textbook_failure_is_explained(app):
    async with app("watch", new("cliff", method="off-policy", textbook=True), 300) as seat:
        await seat.finish()
        await seat.sees(
            "its best play may never finish",
            "Its best play may never finish: at Q = 0",
            "× endless",
        )


async def test_keeping_off_the_edge_is_right_for_an_explorer(app):
    # The best ε-greedy policy leaves the edge at once, though going along it is worth 2 more.
    async with app("watch", new("cliff", epsilon=0.3), 50_000) as seat:
        await seat.finish()
        await seat.press("right", "up")
        await seat.sees(
            "row 2, column 0", "Correct while it explores, at ε = 0.3.", "once an episode"
        )


async def test_cut_episodes_are_counted_and_explained(app):
    async with app("watch", new("cliff", max_steps=5), 300) as seat:
        await seat.finish()
        await seat.sees("unfinished 300", "100% of walks are stopped at 5 steps")


async def test_stepping_shows_the_real_update(app):
    run = new(method="off-policy", seed=3).play(5000)
    while (twin := run.copy()).step().stopped_at is None:
        run.play(1)
    changed = np.argwhere(twin.counts != run.counts).tolist()
    before = run.q.copy()
    async with app("watch", run, None, None, True) as seat:
        await seat.sees("paused")
        await seat.press("e")
        await seat.sees(f"no. {twin.episodes:,}", "Dealer shows")
        await seat.press("end")
        await seat.sees("The episode is over.")
        await seat.press("end")
        await seat.sees("The pass stops here", "every earlier step has weight 0")
        for s, a in changed:
            (row,) = (line for line in seat.lines[10:19] if run.game.describe(s) in line)
            old, now = map(float, row.split()[-2:])
            assert (old, now) == pytest.approx((before[s, a], twin.q[s, a]), abs=1e-5)
        await seat.press("e")
        await seat.sees(f"no. {twin.episodes + 1:,}")


async def test_the_form_checks_values_and_its_command_line_gives_the_same_run(app, cli):
    async with app("watch", "cliff") as seat:
        await seat.press("o")
        await seat.sees("mcplay watch cliff --method on-policy", "More settings")
        assert "Recency" not in seat.text
        await seat.press("left", "left")
        await seat.sees("--method q-learning", "α")
        await seat.press("down", "down", "down")
        await seat.type("nan")
        await seat.press("enter")
        await seat.sees("ε must be a number from 0 to 1, not 'nan'")
        await seat.press(*["backspace"] * 3)
        await seat.type("0.25")
        await seat.click("Episodes")
        await seat.until(lambda: seat.screen.focused.name == "episodes")
        await seat.type("2e3")
        await seat.sees("--episodes 2e3")
        command = shlex.split(re.search(r"mcplay watch .*?2e3", seat.prose)[0])
        await seat.press("enter")
        await seat.sees("Watch › Cliff walking · q-learning")
        await seat.finish()
        watched = shown(seat)
    assert cli("train", *command[2:], "--save", "same").status == 0
    assert watched.settings.epsilon == 0.25
    assert mcplay.load("same").run.q.tobytes() == watched.q.tobytes()


async def test_a_change_of_epsilon_is_marked_and_saved(app):
    async with app("watch", new().play(500), 1000, None, True) as seat:
        await seat.sees("ε 0.1")
        await seat.press("right_square_bracket", "right_square_bracket")
        await seat.finish()
        await seat.sees("┊ε=0.2")
        await seat.press("s")
        await seat.on("NameForm")
        await seat.press("enter")
        await seat.says("Saved in")
    assert mcplay.load("blackjack-on-policy").run.epsilon_changes == [(500, 0.1, 0.2)]


async def test_ten_quick_restarts_leave_one_trainer(app):
    async with app("watch", "blackjack") as seat:
        for _ in range(10):
            old = seat.screen.session.trainer
            await seat.press("f", "a")
            await seat.until(lambda old=old: seat.screen.session.trainer is not old)
        await seat.until(lambda: len(trainer_threads()) == 1)
        assert len(seat.app.open_work) == 1


async def test_straight_to_a_match_and_back(app, costly):
    async with app("watch", new("cliff", method="exploring-starts"), 20_000) as seat:
        await seat.finish()
        await seat.press("m")
        await seat.sees("against exploring-starts after 20k", "agent -13")
        await seat.press("q")
        await seat.sees("This run of 20,000 episodes would be lost.")
        await seat.press("escape")
        await seat.on("Match")
        await seat.press("escape")
        await seat.sees("episode 20,000")


async def test_a_game_with_no_board_is_a_list(app):
    def count(state, action):
        return [(1, state + 1 if action == "more" and state < 39 else None, 1)]

    game = mcplay.game(count, start=0, actions=["stop", "more"])
    async with app("watch", new(game, method="q-learning"), 100) as seat:
        await seat.finish()
        await seat.sees("state policy stop more")
        assert seat.screen.query_one("StateList").virtual_size.height == 1 + 40
        await seat.press("down", "right", "right")
        await seat.sees("state 20", "true Q")


async def test_a_game_with_no_table_gets_a_sampled_score(app):
    env = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 2 * r)
    new(env).play(1)  # so that the screen is not waited on while the core compiles
    async with app("watch", new(env), 50) as seat:
        await seat.finish()
        await seat.sees("(sampled)")
        await seat.press("down")
        await seat.sees("The true values are not known")


async def test_the_remedys_key_starts_the_run_that_is_offered(app):
    async with app("watch", new("cliff", method="off-policy", textbook=True, seed=2), 300) as seat:
        await seat.finish()
        await seat.sees("y Try it with textbook off.")
        await seat.press("y")
        await seat.until(lambda: not seat.screen.run.settings.textbook)
        assert seat.screen.run.settings == new("cliff", method="off-policy", seed=2).settings
        await seat.until(lambda: seat.screen.frame and seat.screen.frame.episodes)


async def test_a_stretch_and_a_given_discount_stay_in_view_in_the_smallest_terminal(app):
    run = new("cliff", stretch=4, gamma=0.99).play(100_000)
    async with app("watch", run, 1) as seat:
        await seat.finish()
        steps = len(run.game.paths(shown(seat).actions)[0]) - 1
        await seat.sees(
            "on-policy, 4-step returns", "Not pure Monte Carlo", f"undiscounted -{steps}"
        )
        await seat.sees(f"value at γ = 0.99 {-(1 - 0.99**steps) / 0.01:.2f}")


async def test_escape_puts_away_one_thing_at_a_time(app):
    async with app("watch", "cliff", 1) as seat:
        await seat.finish()
        await seat.sees("←↑↓→ Inspect")
        await seat.press("z")
        await seat.until(lambda: "GOAL" not in seat.text)
        await seat.press("escape", "right")
        await seat.sees("GOAL", "true Q")
        await seat.press("escape")
        await seat.sees("GOAL", "Reward")
        await seat.press("escape")
        await seat.on("Home")


async def test_a_long_list_of_costly_cells_scrolls_under_its_header(app):
    wrong = [(20, dealer, soft) for dealer in range(1, 11) for soft in (0, 1)]
    async with app("watch", table_with(*wrong), size=(140, 40)) as seat:
        x, y = await seat.find("cost/episode")
        listed = seat.screen.query_one("Figures")
        listed.scroll_to(y=3, animate=False, immediate=True)
        await seat.click_at(x, y + 1)
        assert seat.screen.panes.cursor == shown(seat).wrong_cells()[3]


async def test_a_click_in_the_list_of_costly_cells_inspects_that_cell(app):
    async with app("watch", table_with((12, 4, 0), (20, 10, 0)), size=(140, 40)) as seat:
        await seat.click("hard 12 v 4")
        await seat.sees("A near tie")


async def test_off_policy_stays_at_a_new_wall_and_the_offered_key_gets_round_it(
    app, costly, monkeypatch
):
    monkeypatch.setattr(watch, "STEP_SECONDS", 0.02)
    run = new("cliff", method="off-policy")
    async with app("watch", run, 300_000, animated=True) as seat:
        await seat.finish()
        await seat.click("Drop a wall in its way")
        await seat.on("Editor")
        await seat.press("enter", "space")
        await seat.until(lambda: run.episodes > 300_000)
        await seat.finish()
        await seat.sees("may never finish", "y Try q-learning")
        screen = seat.screen
        await seat.press("y")
        await seat.click("y Discard")
        await seat.until(lambda: screen.run.method == "q-learning")
        await seat.finish()
        await seat.sees("value -15")


async def test_an_agent_bumps_into_a_new_wall_before_it_learns_a_way_round(app, monkeypatch):
    monkeypatch.setattr(watch, "STEP_SECONDS", 0.02)
    async with app("watch", new("cliff", method="q-learning"), 1000, animated=True) as seat:
        await seat.finish()
        screen = seat.screen
        await seat.click("Drop a wall in its way")
        await seat.on("Editor")
        await seat.press("enter", "space")
        await seat.until(lambda: screen.walker.bumps and screen.run.map_changes)
        assert screen.run.episodes == 1000
        await seat.until(lambda: screen.run.episodes > 1000)
        await seat.finish()
        await seat.sees("value -15", "it has found another", "Drop another wall")


async def test_a_game_with_no_board_is_a_list_that_can_be_clicked(app):
    async with app("watch", "random-walk", 200) as seat:
        await seat.finish()
        await seat.sees("state policy walk", "state E walk")
        await seat.click("state D")
        await seat.sees("true Q")
        assert seat.screen.game.describe(seat.screen.panes.cursor) == "state D"
