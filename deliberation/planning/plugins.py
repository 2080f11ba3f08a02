"""Keeping a copy of a user's own things in the experiment, and refusing those that have changed."""

from collections.abc import Callable
from functools import partial
from itertools import product

from ..errors import InputError
from ..model_names import OWN, kind_of
from ..paths import seen_from
from ..plugins.digest import comparable
from ..plugins.plugin import Plugin
from ..protocol.policies import OwnPolicy
from ..protocol.prompts import Prompts
from ..settings.plugins import ROLES, PluginKind, moved
from ..settings.settings import Settings
from ..store.design import Design, StoredPlugin
from ..tasks.task import Task


def adopt_own(settings: Settings, design: Design, tasks: list[Task], notify: Callable[[str], None]) -> None:
    """Raises InputError."""
    plugins = settings.plugins
    wanted: list[tuple[PluginKind, str]] = [
        ("model", s.name) for s in settings.all_specs if kind_of(s.name) == OWN
    ]
    wanted += [("policy", one.name) for one in settings.conditions if isinstance(one.policy, OwnPolicy)]
    for kind, name in wanted:
        if plugins.code(kind, name) is None:
            raise InputError(
                f"{name} is a {kind} of your own, and its code is not given. Name it as FILE.py:NAME, or "
                "pass it to deliberation.run."
            )

    for (kind, name), plugin in plugins.loaded.items():
        before = design.own.get(key := f"{kind} {name}")
        if kind in ("role", "prompts"):
            if plugin.content is None and not before:
                built_in = f" The built-in role is {min(ROLES)}." * (kind == "role")
                raise InputError(f"{kind} {name}: there is no {plugin.source}.{built_in}")
            if before and before.content != plugin.content:
                if plugin.content and plugin.source:
                    raise InputError(
                        f"{plugin.source} differs from the {key} that this experiment ran. Undo the change, "
                        "or give it another name."
                    )
                notify(f"this experiment's own copy of the {key} is used.")
                continue
        if kind == "model" and name in design.asked and before:
            _require_same_model(name, before, plugin, notify)
        source = moved(kind, plugin.source, partial(seen_from, settings.folder)) or (
            before.source if before else ""
        )
        design.own[key] = StoredPlugin(source, plugin.content, plugin.digest or _kept_digest(before, plugin))
    one_of_each_family = {task.family: task for task in tasks}.values()
    for (kind, name), task in product(plugins.loaded, one_of_each_family):
        if kind == "prompts":
            try:
                Prompts(design.templates, design.contents).try_out(name, task)
            except ValueError as error:
                raise InputError(f"prompts {name}: {error}") from None


def _require_same_model(name: str, before: StoredPlugin, now: Plugin, notify: Callable[[str], None]) -> None:
    if before.differs_from(now):
        raise InputError(
            f"{name} has changed since this experiment ran it. Give it another name. If it answers as it "
            f'did, give it the attribute version = "{before.content}" instead.'
        )
    if now.digest:
        unseen = "data files, services and installed packages"
        if not comparable(before.digest, now.digest):
            unseen = f"other modules, {unseen}"
        notify(
            f"the stored replies of {name} are used again. A change in the {unseen} that it uses "
            "cannot be seen."
        )


def _kept_digest(before: StoredPlugin | None, now: Plugin) -> str | None:
    """While a stated version vouches for the code, the digest of what ran is kept."""
    return before.digest if before and before.content == now.content else None
