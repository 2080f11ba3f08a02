import deliberation
from deliberation.analysis.figures import panels
from deliberation.analysis.figures.curve import draw_curve

GATE = "ADAPTIVE:confidence=0.5,change=0.05,latch=true"


def test_a_gate_as_tune_prints_it_leaves_the_panels_their_room(scripted):
    analysis = deliberation.analyse(scripted(lambda request: "T", policies=["never", GATE], rounds=2))
    drawn = draw_curve(analysis.capture(), []), panels.tradeoff(analysis.accuracy(), [])
    for figure in (*drawn, panels.rounds(analysis.rounds(), [])):
        figure.draw_without_rendering()
        assert min(axes.get_position().width for axes in figure.axes) * figure.get_figwidth() > 2
        assert GATE in figure.axes[-1].get_yticklabels()[-1].get_text().replace("\n", "")
