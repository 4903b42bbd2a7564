import re
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftsight.errors import DriftsightError
from driftsight.synthetic.invoices import Template, familiar_templates, invoice, load_templates
from driftsight.synthetic.invoices.content import make_up
from driftsight.synthetic.invoices.layout import check_fit, lay_out
from driftsight.synthetic.invoices.library import unseen_templates
from driftsight.synthetic.invoices.scanning import print_out
from tests.test_manual import example

EXAMPLE = example("docs/invoices.md", "yaml")
BUILT_IN = familiar_templates() + unseen_templates()


def load(folder, text, name="mine.yaml"):
    (folder / name).write_bytes(text.encode())
    return load_templates(folder)[0]


def assert_clean(template, seed):
    """Judged by the pixels that each part prints on its own."""
    rng, taken = Random(seed), np.zeros((594, 420), int)
    for name, part in lay_out(template, make_up(rng), rng).items():
        rows, columns = np.nonzero(np.asarray(print_out({name: part}, rng).convert("L")) < 255)
        taken[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] += 1
    assert taken.max() == 1
    assert taken[12:-12, 12:-12].sum() == taken.sum()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(BUILT_IN), st.integers())
def test_parts_keep_clear_of_each_other_and_of_the_edges(template, seed):
    assert_clean(template, seed)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.integers(0, 60), st.integers(8, 60), st.integers(20, 200), st.integers(1, 24), st.integers(150, 297)
)
def test_any_template_is_refused_or_gives_clean_pages(margin, size, width, rows, footer):
    template = Template(
        name="any",
        margin=margin,
        logo={"y": "6-20", "size": size, "width": width},
        header={"below": "logo", "y": "0-9", "blocks": "title, buyer details"},
        table={"below": "header", "y": "0-9", "rows": f"1-{rows}"},
        footer={"y": footer, "blocks": "imprint"},
    )
    try:
        check_fit(template)
    except ValueError:
        return
    for seed in range(3):
        assert_clean(template, seed)


@pytest.mark.parametrize("template", BUILT_IN, ids=lambda template: template.name)
def test_the_built_in_templates_pass_the_check_that_users_must(template):
    check_fit(template)


def test_the_manuals_template_is_drawn_as_it_says(tmp_path):
    page = invoice(0, templates=[load(tmp_path, EXAMPLE)])
    logo_rows, logo_columns = np.nonzero(page.mask == 1)
    assert page.template == "mine"
    assert 2 * 10 - 10 <= logo_rows.min() <= 2 * 16 + 10
    assert 420 - 2 * 20 - 10 <= logo_columns.max() <= 420 - 2 * 14 + 10


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("# Lengths", "\ufeff# Lengths"),
        ("14-20", "14 mm \u2013 20 mm"),
        ("fonts: [source-serif, ubuntu]", "Fonts: Source-Serif, Ubuntu"),
        ("below: logo", "Below: Logo"),
        ("[title, buyer details]", "title, buyer details"),
        ("[title, buyer details]", "[[title], [buyer, details]]"),
    ],
)
def test_other_spellings_mean_the_same(tmp_path, old, new):
    assert load(tmp_path, EXAMPLE.replace(old, new)) == load(tmp_path, EXAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("y: 265-270", "y: 100", "layout check: footer and table overlap"),
        ("y: 265-270", "y: 288", "footer comes within 6 mm of the bottom edge"),
        ("rows: 3-9", "width: 30", "table is too narrow for its text"),
        ("{y: 10-16,", "{below: table, y: 1,", "logo is below table, header is below logo"),
        ("below: header", "below: terms", "table is below terms"),
        ("rows: 3-9", "rows: 9-3", "table.rows: must lie between 1 and 24"),
        ("rows: 3-9", "row: 3", "table: 'row' is none of x, y, width"),
        ("y: 10-16", "y: 10,5", "logo: '5' is none of"),
        ("style: rule}", "style: rule, band}", "lists in [brackets]"),
        ("y: 8", "y: nan", "table.y: give a number"),
        ("y: 8", "y: 8\n  y: 9", "given twice"),
        ("y: 8", "y: 8\n  Y: 9", "given twice"),
        ("ubuntu", "arial", "fonts: Input should be 'noto-sans'"),
        ("footer:", "terms:", "footer: Field required"),
        ("margin:", "name: =1+1\nmargin:", "name: String should match"),
        ("margin:", "#" * 20_000, "too large"),
        ("margin: 14-20", "margin: " + "[" * 2000, "is not YAML"),
        (EXAMPLE, "- logo", "one part per line"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_template_is_refused_with_its_cause(tmp_path, old, new, message):
    with pytest.raises(DriftsightError, match=rf"mine\.yaml.*{re.escape(message)}"):
        load(tmp_path, EXAMPLE.replace(old, new))


def test_a_folder_without_templates_is_refused(tmp_path):
    with pytest.raises(DriftsightError, match=r"has 0 \.yaml files"):
        load(tmp_path, EXAMPLE, "mine.txt")
