"""Where secrets come from, and that they are shown nowhere."""

import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftsight import DriftsightError
from driftsight.service.kafka.security import security_properties
from driftsight.settings import load_settings
from driftsight.settings.merged import SECRET_SETTINGS
from driftsight.settings.secrets import flag_name, secret_sources, variable_name
from tests.access.support import PASSWORD, TOKEN


def saved(folder, content):
    (folder / "secret").write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "secret"


def use_secrets(flags, config=None):
    loaded = load_settings(flags, config)
    return loaded.access_token, security_properties(loaded)


@pytest.mark.parametrize("form", ["{}", "{}\n", "{}\r\n", "\ufeff{}\r\n", "\n{}\n  \n"])
def test_files_are_read_as_editors_save_them(tmp_path, form):
    token, _ = use_secrets({"token_file": saved(tmp_path, form.format(f"{TOKEN} "))})
    _, kafka = use_secrets({"kafka_user": "a", "kafka_password_file": saved(tmp_path, form.format(PASSWORD))})
    assert (token.get_secret_value(), kafka["sasl.password"]) == (TOKEN, PASSWORD)


def test_a_variable_loses_the_line_end_of_the_file_that_it_was_made_from(monkeypatch):
    monkeypatch.setenv("DRIFTSIGHT_KAFKA_PASSWORD", PASSWORD + "\n")
    assert use_secrets({"kafka_user": "a"})[1]["sasl.password"] == PASSWORD


def test_a_space_that_ends_a_password_is_kept_and_pointed_out(tmp_path, caplog):
    _, kafka = use_secrets({"kafka_user": "a", "kafka_password_file": saved(tmp_path, "word \r\n")})
    assert kafka["sasl.password"] == "word "
    assert caplog.messages == ["The Kafka password starts or ends with a space."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "secret alone"),
        (f"# ours\n{TOKEN}", "one line"),
        (TOKEN.encode("utf-16"), "UTF-8"),
        (TOKEN.encode("utf-16-le"), "UTF-8"),
        (TOKEN * 1000, "up to 16 KB"),
        (TOKEN[:15], "16 or more"),
        (f"Bearer {TOKEN}", "no spaces"),
    ],
    ids=["empty", "comment", "utf-16", "utf-16-le", "long", "short", "header"],
)
def test_a_bad_token_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(DriftsightError, match=f"--token-file .*{message}"):
        use_secrets({"token_file": saved(tmp_path, content)})


def test_two_sources_are_not_chosen_between(tmp_path, monkeypatch):
    monkeypatch.setenv("DRIFTSIGHT_TOKEN", TOKEN)
    with pytest.raises(DriftsightError, match="not both"):
        use_secrets({"token_file": saved(tmp_path, TOKEN)})


@pytest.mark.parametrize("name", sorted(SECRET_SETTINGS))
def test_a_secret_is_refused_as_a_flag(command, name):
    taker = ["grafana", "push", "--url", "unused"] if name == "grafana_token" else ["serve"]
    ended = command(*taker, flag_name(name), TOKEN)
    assert ended.status == 1
    assert ended.shown.endswith(f"list of processes. Give it in {secret_sources(name)}.\n")
    assert TOKEN not in ended.shown


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"token_file": TOKEN}, "the file that --token-file names"),
        ({"kafka_password_file": TOKEN}, "the file that --kafka-password-file names"),
        ({"kafka_ca_file": TOKEN}, "the file that --kafka-ca-file names"),
        ({"kafka": f"sasl.password={TOKEN}"}, "DRIFTSIGHT_KAFKA_PASSWORD"),
        ({"kafka": f"sasl.oauthbearer.client.secret={TOKEN}"}, "list of processes"),
        ({"kafka": f"sasl.oauthbearer.client.secret=a,{TOKEN}=b"}, "must come last"),
        ({"kafka": TOKEN}, "KEY=VALUE"),
        ({"brokers": f"ada:{TOKEN}@127.0.0.1:1"}, "HOST:PORT alone"),
        ({"state": f"s3://ada:{TOKEN}@bucket"}, "password in a URL"),
        ({"open_ingest": TOKEN}, "open-ingest"),
    ],
)
def test_a_misplaced_secret_is_in_no_error_or_traceback(flags, message):
    with pytest.raises(DriftsightError, match=message) as caught:
        use_secrets(flags)
    assert TOKEN not in "".join(traceback.format_exception(caught.value))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"*!&%@`'\"{}[]|>#,:?-\\ \t\n", ": ", TOKEN]), min_size=1, max_size=5))
def test_yaml_does_not_quote_a_password_that_it_cannot_read(tmp_path_factory, parts):
    config = saved(tmp_path_factory.getbasetemp(), f"kafka_password: {''.join(parts)}{TOKEN}\nport: 1\n")
    try:
        shown = repr(load_settings({}, config))
    except DriftsightError as error:
        shown = "".join(traceback.format_exception(error))
    assert TOKEN not in shown


def test_help_names_the_variables_but_not_their_values(command):
    variables = {variable_name(name): TOKEN for name in SECRET_SETTINGS}
    shown = "".join(
        command(*words, "--help", **variables).shown for words in (["serve"], ["grafana", "push"])
    )
    assert [name for name in variables if name not in shown] == []
    assert [name for name in SECRET_SETTINGS if f"{flag_name(name)} " in shown] == []
    assert TOKEN not in shown
