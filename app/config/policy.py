"""A repository's policy: what .menshen.yaml may say. The descriptions end up in the JSON Schema."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from app.config.review_policy import ReviewPolicy
from app.config.values import Duration, Login, PathPattern, Section
from app.domain.text import Language

POLICY_FILE = ".menshen.yaml"
BUILT_IN_RUNNERS = frozenset({"checks", "labels", "docs"})

MergeMethod = Literal["squash", "merge", "rebase"]
Pattern = Annotated[str, Field(min_length=1, max_length=500)]
CommandWord = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,49}$"), AfterValidator(str.lower)]


class Votes(Section):
    lgtm: int = Field(1, ge=0, le=20, description="Reviews that each module needs. An /approve is one too.")
    approve: int = Field(1, ge=1, le=20, description="Committers' /approve that each module needs.")
    self_approval: bool = Field(False, description="Let the author vote, as a solo maintainer must.")
    approve_button: Literal["lgtm", "approve"] = Field(
        "lgtm", description="What the forge's Approve counts as."
    )
    keeper: bool | None = Field(
        None, description="Require a branch keeper's /merge. By default, wherever the branch has keepers."
    )
    remind_after: Duration | None = Field(
        None, description="Remind once when only votes have been missing so long."
    )


class PipelineLabels(Section):
    running: str = "ci-pipeline-running"
    passed: str = "ci-pipeline-passed"
    failed: str = "ci-pipeline-failed"
    expired: str = "ci-pipeline-expired"


class Pipeline(Section):
    runner: str = Field("checks", description="checks, labels, docs, or one of the operator's runners.")
    jobs: tuple[Pattern, ...] = Field((), max_length=500, description="The jobs that must report.")
    paths: tuple[PathPattern, ...] = Field((), description="Skipped unless a changed file matches one.")
    branches: tuple[Pattern, ...] = Field((), description="Skipped unless the target branch matches one.")
    deadline: Duration = Field(
        timedelta(hours=6), description="A job that has not reported by then timed out."
    )
    labels: PipelineLabels = PipelineLabels()
    aliases: tuple[CommandWord, ...] = ()
    gates: bool = Field(True, description="Whether the merge waits for it.")
    start: Literal["command", "auto"] = Field(
        "command", description="auto also starts it for every new head."
    )
    started_by: tuple[Login, ...] = Field(
        ("author", "members"), description="Logins, robots' included, and author, members, pushers or anyone."
    )
    accounts: tuple[Login, ...] = Field((), description="Whose checks or labels count.")

    @model_validator(mode="after")
    def _labels_need_accounts(self) -> Self:
        if self.runner == "labels" and not self.accounts:
            raise ValueError("the labels runner needs accounts: the logins whose labels count")
        return self


class Ci(Section):
    required: bool = Field(True, description="Block while there is no CI result at all.")
    settle: Duration = Field(timedelta(seconds=30), description="Wait so long for further checks to appear.")
    expires_after: Duration | None = Field(
        timedelta(hours=72), description="Unless written out, only for what a comment can restart."
    )
    expires_after_commits: int | None = Field(
        None, ge=1, description="A pass also expires once the target branch has moved by so many commits."
    )
    accounts: tuple[Login, ...] = Field((), description="With no pipelines named, whose checks count.")
    pipelines: dict[CommandWord, Pipeline] = Field({}, max_length=50)


class Merge(Section):
    method: MergeMethod = "squash"
    milestone: str | None = Field(None, description="The milestone to set after the merge.")


class Cla(Section):
    service: str | None = Field(None, description="One of the operator's signing services.")
    signers_file: str | None = Field(
        None, description="A file on the target branch, with one address a line."
    )
    dco: bool = Field(False, description="Accept a Signed-off-by line from each commit's author.")
    addresses: Literal["author", "committer", "both"] = "author"
    prefix: str | None = Field(None, description="For <prefix>-cla/yes. By default, the repository's owner.")

    @property
    def required(self) -> bool:
        return bool(self.service or self.signers_file or self.dco)


class Issues(Section):
    required: bool = Field(False, description="Block, with needs-issue, until an issue is linked.")


class OutsideLabel(Section):
    name: str
    set_by: tuple[Login, ...] = Field((), description="Empty means anyone whom the forge lets set labels.")


def _outside_label(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


_Label = Annotated[OutsideLabel, BeforeValidator(_outside_label, json_schema_input_type=OutsideLabel | str)]


class Labels(Section):
    required: tuple[_Label, ...] = ()
    blocking: tuple[_Label, ...] = ()


class Freeze(Section):
    branches: tuple[Pattern, ...] = Field(min_length=1)
    reason: str
    until: Annotated[datetime, AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC))] | None = Field(
        None, description="UTC, unless it gives an offset such as +08:00."
    )


class Policy(Section):
    language: Language = "zh"
    votes: Votes = Votes()
    ci: Ci = Ci()
    merge: Merge = Merge()
    cla: Cla = Cla()
    issue: Issues = Issues()
    labels: Labels = Labels()
    freezes: tuple[Freeze, ...] = ()
    review: ReviewPolicy = ReviewPolicy()
    branches: dict[Pattern, dict[str, Any]] = Field(
        {}, max_length=100, description="Any of the other keys, for target branches that match the pattern."
    )


def policy_schema() -> dict[str, Any]:
    schema = Policy.model_json_schema(schema_generator=_WithoutDefaults)
    schema["properties"]["branches"]["additionalProperties"] = {"$ref": "#"}
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}


class _WithoutDefaults(GenerateJsonSchema):
    """The operator's settings can change any default, so an editor should not claim to know them."""

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])
