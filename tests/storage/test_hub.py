"""The real Hub client against a stand-in."""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from transformers import pipeline

from tests.hub_stand_in import Repository, serve
from tests.storage.hub_client import TEXTS, push, run_script, save_and_push, start, support_of, tag
from tests.tiny import ROOT, SUPPORT, assert_same, toy_examples

pytestmark = pytest.mark.slow

BOUND = {"support": [*SUPPORT, "wire it to [Zanzibar](city)"], "threshold": {"date": 0.01}}
BARE = {".gitattributes", "README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
FORMAT_1 = ROOT / "tests" / "stored" / "format-1"


@pytest.fixture(scope="module")
def stand_in():
    with serve() as served:
        yield served


@pytest.fixture
def repos(stand_in):
    return stand_in[1]


@pytest.fixture(scope="module")
def client(stand_in, tmp_path_factory):
    """Calls a function in a process for which the stand-in is the Hub."""
    address, home = stand_in[0], tmp_path_factory.mktemp("home")
    settings = {"HF_ENDPOINT": address, "HF_HOME": home, "HF_HUB_CACHE": home / "hub", "HF_TOKEN": "hf_test"}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start, (address,)) as pool:

        def call(function, *arguments, **options):
            return pool.submit(function, *arguments, **options).result(timeout=400)

        with pytest.MonkeyPatch.context() as patch:
            for name, value in (settings | {"HF_HUB_OFFLINE": 0, "HF_HUB_DISABLE_XET": 1}).items():
                patch.setenv(name, str(value))
            call(int)  # the process starts with the first call
        yield call


def holds_secret(files):
    return any(b"Zanzibar" in data for data in files.values())


def upload(repos, repo_id, folder, without=()):
    repository = repos[repo_id] = Repository()
    repository.commit({path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name not in without})
    return repository


def test_push_then_load_then_tag(client, repos, toy_checkpoint):
    wanted = pipeline("few-shot-tagging", model=toy_checkpoint, **BOUND)(TEXTS)
    assert wanted[0]
    assert client(push, toy_checkpoint, "team/open", BOUND, include_support=True) == []
    assert_same(client(tag, "team/open"), wanted)
    assert repos["team/open"].files.keys() == BARE | {"tagger.json"} and len(repos["team/open"].history) == 2
    assert b'model="team/open"' in repos["team/open"].files["README.md"]
    client(push, "team/open", "team/model")
    assert_same(client(tag, "team/model", **BOUND), wanted)
    assert repos["team/model"].files.keys() == BARE and not holds_secret(repos["team/model"].files)


def test_a_push_takes_the_options_of_transformers(client, repos, toy_checkpoint, tmp_path):
    client(push, toy_checkpoint, "team/tagged", tags=["travel"], max_shard_size="60kB")
    client(save_and_push, toy_checkpoint, tmp_path, "team/saved-tagged", tags="travel", max_shard_size="60kB")
    for repo_id in ("team/tagged", "team/saved-tagged"):
        files = repos[repo_id].files
        assert {"travel", "few-shot-tagging"} <= set(ModelCard(files["README.md"].decode()).data.tags)
        assert "model.safetensors.index.json" in files and client(support_of, repo_id) == []


def test_saving_can_push_too(client, repos, toy_checkpoint, tmp_path):
    pipeline("few-shot-tagging", model=toy_checkpoint, **BOUND).save_pretrained(tmp_path)
    (tmp_path / "notes.txt").write_text("Zanzibar")
    client(save_and_push, str(tmp_path), tmp_path, "team/saved-model")
    client(save_and_push, toy_checkpoint, tmp_path, "team/saved", BOUND, include_support=False)
    assert repos["team/saved-model"].files.keys() == BARE and repos["team/saved"].files.keys() == BARE | {"tagger.json"}
    assert not holds_secret(repos["team/saved-model"].files) and not holds_secret(repos["team/saved"].files)


def test_the_training_script_pushes(client, encoder, tmp_path):
    (tmp_path / "train.txt").write_text("\n".join(toy_examples(40)))
    arguments = ["--model", "dcen", "--encoder", encoder(), "--train", "train.txt", "--output", "run", "--steps", "2"]
    client(run_script, str(ROOT / "examples" / "train_episodic.py"), tmp_path, *arguments, "--push-to-hub", "team/run")
    wanted = pipeline("few-shot-tagging", model=str(tmp_path / "run"), support=SUPPORT)(TEXTS)
    assert_same(client(tag, "team/run", support=SUPPORT), wanted)


@pytest.mark.parametrize("bound, options", [(None, {}), (BOUND, {"include_support": False})], ids=["model", "pipeline"])
def test_a_withdrawn_support_leaves_the_checkpoint_but_not_the_history(client, repos, toy_checkpoint, bound, options):
    repo_id = f"team/withdrawn-{len(options)}"
    client(push, toy_checkpoint, repo_id, BOUND, include_support=True)
    (warning,) = client(push, toy_checkpoint, repo_id, bound, **options)
    assert "still in its history" in warning
    assert client(support_of, repo_id) == [] and not holds_secret(repos[repo_id].files)
    assert len(client(support_of, repo_id, revision=list(repos[repo_id].history)[1])) == len(BOUND["support"])


def test_a_push_over_an_old_export_leaves_none_of_it_and_all_else(client, repos, toy_checkpoint):
    repository = upload(repos, "team/old", FORMAT_1 / "export", without=["README.md"])
    repository.commit({"LICENSE": b"mine", "model.safetensors.bak": b"mine", "onnx/model.onnx": b"mine"})
    client(push, toy_checkpoint, "team/old")
    assert repository.files.keys() == BARE | {"LICENSE", "model.safetensors.bak", "onnx/model.onnx"}


def test_a_card_is_renewed_until_it_is_edited_on_the_hub(client, repos, toy_checkpoint):
    client(push, str(FORMAT_1 / "dcen"), "team/card")
    assert client(push, toy_checkpoint, "team/card") == []
    assert b"KernelCRF" in (card := repos["team/card"].files["README.md"])
    repos["team/card"].commit({"README.md": (edited := card.replace(b"## Use", b"Ask us first.\n\n## Use"))})
    (warning,) = client(push, str(FORMAT_1 / "dcen"), "team/card")
    assert "left as it is" in warning and repos["team/card"].files["README.md"] == edited
    assert b"fstag-dcen" in repos["team/card"].files["config.json"]


def test_another_programs_repository_is_refused(client, repos, toy_checkpoint, encoder):
    repository = upload(repos, "team/bert", encoder())
    with pytest.raises(ValueError, match="team/bert holds a config.json that is not part of an fstag checkpoint"):
        client(push, toy_checkpoint, "team/bert")
    assert not repository.uploads


def test_what_is_meant_to_be_private_never_goes_to_a_public_repository(client, repos, toy_checkpoint, tmp_path):
    repository = repos["team/public"] = Repository(private=False)
    for how, where in ((push, ()), (save_and_push, (tmp_path,))):
        with pytest.raises(ValueError, match="exists and is public"):
            client(how, toy_checkpoint, *where, "team/public", BOUND, include_support=True, private=True)
    assert not repository.uploads
    for _ in range(2):
        client(push, toy_checkpoint, "team/private", BOUND, include_support=True, private=True)
    assert repos["team/private"].private and client(support_of, "team/private")


def test_a_push_to_a_branch_leaves_main_alone(client, repos, toy_checkpoint):
    client(push, toy_checkpoint, "team/branches")
    client(push, toy_checkpoint, "team/branches", BOUND, include_support=True, revision="bound")
    assert client(support_of, "team/branches", revision="bound") and not client(support_of, "team/branches")


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["tagger.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"])
def test_a_failed_download_is_an_error_that_names_the_file(client, repos, toy_checkpoint, version, name):
    repo_id = f"team/failing-{version}-{name}"
    if version == 1:
        upload(repos, repo_id, FORMAT_1 / "kernel")
    else:
        client(push, toy_checkpoint, repo_id, BOUND, include_support=True)
    repos[repo_id].failing.add(name)
    with pytest.raises(OSError, match=f"could not download {name} of the checkpoint {repo_id}"):
        client(support_of, repo_id)
    repos[repo_id].failing.clear()
    assert client(support_of, repo_id) == client(support_of, repo_id, local_files_only=True) != []


def test_a_file_deleted_on_the_hub_is_missed(client, repos, toy_checkpoint):
    client(push, toy_checkpoint, "team/gap", BOUND, include_support=True)
    repos["team/gap"].commit({"tagger.json": None})
    with pytest.raises(ValueError, match="team/gap lacks its tagger.json"):
        client(support_of, "team/gap")


def test_a_bare_model_of_format_1_loads_online_and_from_the_cache(client, repos):
    upload(repos, "team/bare", FORMAT_1 / "kernel", without=["tagger.json"])
    assert client(support_of, "team/bare") == client(support_of, "team/bare", local_files_only=True) == []


def test_a_checkpoint_in_a_subfolder_loads(client, repos):
    repos["team/nested"] = Repository()
    repos["team/nested"].commit({f"a/b/{path.name}": path.read_bytes() for path in (FORMAT_1 / "kernel").iterdir()})
    assert len(client(support_of, "team/nested", subfolder="a/b")) == len(SUPPORT)


def test_pushing_a_bound_pipeline_needs_a_choice(toy_checkpoint, tmp_path):
    tagger = pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT)
    with pytest.raises(ValueError, match="include_support"):
        tagger.push_to_hub("team/any")
    with pytest.raises(ValueError, match="include_support"):
        tagger.save_pretrained(tmp_path, push_to_hub=True)
    with pytest.raises(TypeError, match="include_support"):
        tagger.push_to_hub("team/any", include_support="no")


def test_a_moved_folder_loads_offline_and_hash_seeds_change_nothing(toy_checkpoint, run_python, tmp_path):
    tagger = pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT)
    tagger.save_pretrained(tmp_path / "saved")
    (tmp_path / "saved").rename(tmp_path / "moved")
    program = (
        "import json, fstag, transformers, tests.tiny as tiny;"
        "print(json.dumps([transformers.pipeline('few-shot-tagging', model='moved')(['go to rome on friday']),"
        "fstag.build_episodes(tiny.toy_examples(50), episodes=3).to_list()]))"
    )
    first, second = (
        run_python(
            "-c", program, cwd=tmp_path, HF_HOME=str(tmp_path / "empty"), HF_HUB_OFFLINE="1", PYTHONHASHSEED=seed
        )
        for seed in "12"
    )
    assert first == second
    assert_same(json.loads(first)[0], tagger(["go to rome on friday"]))
