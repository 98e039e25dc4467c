"""An answer's curves."""

from html import escape
from textwrap import wrap

import plotly.graph_objects as go

from whatif.results.reply import Reply

_COLOURS = {"baseline": "90, 98, 110", "scenario": "0, 114, 178"}
_PERIODS = {"month": "M1", "quarter": "M3", "year": "M12"}
_TITLE_WIDTH = 95
"""Characters that fit on a line of a notebook's figure."""


def curves(answer: Reply, outcome: str) -> go.Figure:
    series, figure = answer["series"][outcome], go.Figure()
    dates, summary = series["date"], answer["summary"][outcome]
    # The sentence is about the edited regions, whose change a curve of all regions would drown.
    edited = series.get("edited_regions")
    where = "the edited regions" if edited else answer["question"]["over"]
    for world, colour in _COLOURS.items():
        band = (edited or series)[world]
        figure.add_scatter(
            x=[*dates, *dates[::-1]],
            y=[*band["upper"], *band["lower"][::-1]],
            mode="none",
            fill="toself",
            fillcolor=f"rgba({colour}, 0.18)",
            hoverinfo="skip",
            legendgroup=world,
            showlegend=False,
        )
        name = f"{world.capitalize()}, with its 90% interval"
        line = {"color": f"rgb({colour})"}
        figure.add_scatter(
            x=dates, y=band["median"], mode="lines", line=line, name=name, legendgroup=world
        )
    if not edited:
        dots = {"mode": "markers", "marker": {"color": "black", "size": 4}}
        figure.add_scatter(x=dates, y=series["observed"], name="Reported", **dots)
    if period := _PERIODS.get(answer["step"]):
        # Dated by its last day, 1989 would stand on the tick for 1990.
        figure.update_traces(xperiod=period, xperiod0="2000-01-01", xperiodalignment="start")
    if dates[0] <= answer["as_of"] < dates[-1]:
        figure.add_vrect(
            answer["as_of"],
            dates[-1],
            fillcolor="grey",
            opacity=0.08,
            line_width=0,
            label={"text": "Forecast", "textposition": "top left"},
        )
    # A figure travels without its notebook, so it carries the question and the cautions.
    cautions = [one["text"] for one in answer["cautions"] if one["outcome"] in (None, outcome)]
    texts = [answer["question"]["text"], summary["sentence"], *cautions]
    lines = [line for text in texts for line in wrap(text, _TITLE_WIDTH)]
    title = "<br>".join(escape(line, quote=False) for line in lines)
    return figure.update_layout(
        template="simple_white",
        title={"text": title, "font": {"size": 13}, "y": 1, "yanchor": "top", "pad": {"t": 24}},
        margin={"t": 40 + 18 * len(lines), "r": 20},
        height=420 + 18 * len(lines),
        yaxis_title=escape(f"{summary['unit'].partition(' ')[2]}, {where}", quote=False),
        legend={"orientation": "h"},
        hovermode="x unified",
    )
