import codecs
import hashlib

import pytest

from taskpacks import InputError, canonical_json, digest_of, parse_json, read_json


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"a": [{"b": 1, "b": 2}]}', "a[0]: duplicate key 'b'"),
        (b'{"a": {"b": NaN}}', "a.b: must be a finite number"),
        (b'{"a": [-Infinity]}', "a[0]: must be a finite number"),
        (b'{"a": 1e999}', "a: must be a finite number"),
        (b'{"a": "\\ud800"}', "a: holds half of a surrogate pair"),
        (b'{"a": 1,\n}', "not valid JSON: line"),
        (b'"caf\xe9"', "not UTF-8 text (byte 4)"),
        (b" \n", "is empty"),
        (b"[" * 70 + b"]" * 70, "nested more than 64 deep"),
        (b"[" * 200_000, "nested more than 64 deep"),
        (b"1" * 5000, "holds a number with too many digits"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_json_is_refused_by_file_and_field(data, message):
    with pytest.raises(InputError) as error:
        parse_json(data, source="f.json")
    assert str(error.value).startswith(f"f.json: {message}")


def test_a_byte_order_mark_and_windows_line_ends_change_nothing():
    saved = codecs.BOM_UTF8 + '{\r\n"a": "é"\r\n}\r\n'.encode()
    assert parse_json(saved, source="f") == {"a": "é"}


def test_a_file_past_the_limit_is_refused(tmp_path):
    path = tmp_path / "big.json"
    path.write_text(" " * 2**20 + "1")
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_json(path, max_bytes=2**20)


def test_an_absent_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"gone\.json: No such file"):
        read_json(tmp_path / "gone.json")


def test_the_digest_is_of_sorted_compact_utf8():
    expected = '{"a":[1.0,null],"b":"é"}'.encode()
    value = {"b": "é", "a": [1.0, None]}
    assert canonical_json(value) == expected
    assert digest_of(value) == f"sha256:{hashlib.sha256(expected).hexdigest()}"
