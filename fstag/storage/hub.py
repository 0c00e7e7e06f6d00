"""Pushing a checkpoint to the Hub, in place of an earlier one and beside whatever else the repository holds."""

import json
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from transformers import PreTrainedModel

from fstag.core.errors import InputError
from fstag.runtime.layout import BINDING_NAME
from fstag.storage.ownership import Destination
from fstag.storage.writing import Companions, write_checkpoint

PUSH_OPTIONS = ("commit_description", "commit_message", "create_pr", "private", "revision", "tags", "token")


def push(
    model: PreTrainedModel,
    repo_id: str,
    companions: Companions | None,
    *,
    commit_message: str | None = None,
    commit_description: str | None = None,
    private: bool | None = None,
    token: bool | str | None = None,
    revision: str | None = None,
    create_pr: bool = False,
    max_shard_size: int | str | None = None,
    tags: Sequence[str] | str | None = None,
) -> str:
    """One commit, whose address is returned."""
    api = HfApi(token=token)
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    if private and not api.model_info(repo_id).private:
        raise InputError(
            f"{repo_id} exists and is public, which private=True does not change, so nothing was uploaded; make it "
            "private in its settings, or push to another repository"
        )
    if revision is not None and not revision.startswith("refs/pr"):
        api.create_branch(repo_id, branch=revision, exist_ok=True)
    head = api.model_info(repo_id, revision=revision)
    # Only freshly written files go up, never whatever else lies in a folder of the user's.
    with tempfile.TemporaryDirectory() as written, tempfile.TemporaryDirectory() as downloads:

        def fetch(filename: str) -> Path:
            return Path(api.hf_hub_download(repo_id, filename, revision=head.sha, cache_dir=downloads))

        stage = Path(written)
        repository = Destination(repo_id, frozenset(file.rfilename for file in head.siblings or ()), fetch)
        withdraws = not (companions and companions.hold_users_data) and _holds_users_data(repository)
        sharding = {} if max_shard_size is None else {"max_shard_size": max_shard_size}
        write_checkpoint(model, stage, companions, repo_id, tags, **sharding)
        removals = [CommitOperationDelete(outdated) for outdated in repository.make_way_for(stage)]
        additions = [CommitOperationAdd(path.name, path) for path in sorted(stage.iterdir())]
        commit = api.create_commit(
            repo_id,
            [*removals, *additions],
            commit_message=commit_message or "Upload fstag checkpoint",
            commit_description=commit_description,
            revision=revision,
            create_pr=create_pr,
            parent_commit=head.sha,  # so that an edit made meanwhile is not overwritten unseen
        )
    if withdraws:
        warnings.warn(
            f"the support that was pushed to {repo_id} earlier is still in its history; to be rid of it, delete the "
            "repository, or see huggingface_hub.super_squash_history",
            stacklevel=2,
        )
    return commit.commit_url


def _holds_users_data(repository: Destination) -> bool:
    if BINDING_NAME not in repository.own_files():
        return False
    try:
        return json.loads(repository.fetch(BINDING_NAME).read_bytes())["support"] is not None
    except (ValueError, LookupError, TypeError):  # a damaged one is replaced like any other
        return False
