import re
import stat

import pytest
from schwifty import IBAN

from fstag import InputError
from fstag.jobs.redaction.vault import Vault
from tests.redaction.stand_in import redact, redactor_finding

PEOPLE = "Maria Lopez|Tom Baker|Ana Lopez|Tom"


def test_one_person_has_one_number_however_they_are_written():
    text = "Maria Lopez met Tom Baker. Lopez, M. Lopez and BAKER, TOM; Tom. 020 7946 0011 or 02079460011"
    assert redact(text, PEOPLE, style="numbered") == (
        "<person_1> met <person_2>. <person_1>, <person_1> and <person_2>; <person_2>. <phone_1> or <phone_1>"
    )


def test_a_surname_that_two_share_stands_for_neither():
    text = "Maria Lopez, Ana Lopez and Lopez, not A. Lopez"
    assert redact(text, PEOPLE, style="numbered") == "<person_1>, <person_2> and <person_3>, not <person_2>"


def test_numbers_hold_through_a_run_and_with_a_vault_beyond(tmp_path):
    vault = Vault()
    run = redactor_finding(f"{PEOPLE}|Baker", vault=vault).texts(["Maria Lopez", "Tom Baker", "Maria Lopez", "Baker"])
    assert [one["text"] for one in run] == ["<person_1>", "<person_2>", "<person_1>", "<person_2>"]
    vault.save(tmp_path / "vault.json")
    later = Vault.load(tmp_path / "vault.json")
    assert redact("Ana Lopez and Tom Baker", PEOPLE, vault=later) == "<person_3> and <person_2>"
    assert (
        later.restore("Tell <PERSON_2> of <person_3>, not <person_31>")
        == "Tell Tom Baker of Ana Lopez, not <person_31>"
    )


def test_a_number_that_the_text_holds_already_is_passed_over():
    vault, text = Vault(), "<person_1> met Tom Baker"
    assert redact(text, PEOPLE, vault=vault) == "<person_1> met <person_2>"
    assert vault.restore("<person_1> met <person_2>") == text


def test_fakes_are_of_the_same_kind_and_can_be_restored():
    vault = Vault()
    values = "Maria Lopez|Lopez|m@b.org|+44 20 7946 0011|4111 1111 1111 1111|DE89370400440532013000|203.0.113.9"
    faked = redact(values, PEOPLE, style="fake", vault=vault)
    name, surname, email, phone, card, iban, address = faked.split("|")
    assert not set(faked.split("|")) & set(values.split("|"))
    assert name.split()[1] == surname and re.fullmatch(r"\S+@example\.\w+", email)
    assert re.fullmatch(r"\+44 \d\d \d{4} \d{4}", phone) and redact(card) == "<card>"
    assert IBAN(iban).country_code == "DE" and address.startswith("198.1")
    assert vault.restore(faked) == values


def test_fakes_never_run_out_or_repeat():
    names = [
        f"Zq{first}{second}{third}x" for first in "abcdefghijkl" for second in "abcdefghijkl" for third in "abcdefghij"
    ]
    vault = Vault()
    faked = [one["text"] for one in redactor_finding(r"Zq\w+", style="fake", vault=vault).texts(names)]
    assert [vault.restore(fake) for fake in faked] == names and all(map(str.isalpha, faked))


def test_a_value_of_no_known_kind_is_numbered():
    assert redact("has asthma", ("asthma", "illness"), labels=["illness"], style="fake") == "has <illness_1>"


def test_a_vault_is_private_and_stays_out_of_checkpoints(tmp_path):
    (tmp_path / "old.json").touch(0o644)
    for name in ("old.json", "new.json"):
        Vault().save(tmp_path / name)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600
    (tmp_path / "config.json").touch()
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(InputError, match="is a checkpoint"):
        Vault().save(tmp_path / "vault.json")


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"fstag_vault": 1, "entries": [{"label": 1}]}'])
def test_another_file_is_no_vault(tmp_path, content):
    (tmp_path / "x.json").write_text(content)
    with pytest.raises(InputError, match="x.json: it is no vault"):
        Vault.load(tmp_path / "x.json")


def test_a_vault_needs_pseudonyms():
    with pytest.raises(InputError, match="no pseudonyms"):
        redact("a", style="label", vault=Vault())
