"""Gymnasium's registered ids, and the options that each takes."""

import dataclasses
import importlib
import inspect
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, get_env_id, load_env_creator

from mcplay.errors import McplayError, reason, unknown
from mcplay.games.registry import BUILT_IN
from mcplay.mdp.recipe import checked_options
from mcplay.options import Option


def proper_id(given: str) -> str:
    """An id as Gymnasium registers it, from one in any letter case or with no version."""
    if given in gym.registry or ":" in given:  # module:Name-v0 is registered by being imported
        return given
    family = re.sub(r"-v\d+$", "", given.lower())
    versions = [
        spec
        for spec in gym.registry.values()
        if get_env_id(spec.namespace, spec.name, None).lower() == family
    ]
    if not versions:
        more = ", or a Gymnasium id such as FrozenLake-v1"
        raise unknown("game", given, BUILT_IN, more, also=gym.registry)
    for spec in versions:
        if spec.id.lower() == given.lower():
            return spec.id
    newest = max(versions, key=lambda spec: spec.version or 0).id
    if family != given.lower():
        raise McplayError(f"Gymnasium does not offer {given} now. Use {newest}.")
    return newest


def find(env_id: str) -> EnvSpec:
    """What is registered under an id. `module:Name-v0` imports the module, so no file's may."""
    module, _, name = env_id.rpartition(":")
    try:
        if module:
            _look_here_for(module)
            importlib.import_module(module)
        return gym.spec(proper_id(name) if module else name)
    except Exception as error:  # a module can raise anything
        raise _cannot_make(env_id, error) from error


def self_contained(spec: EnvSpec) -> EnvSpec:
    """With the class itself in place of its name, which another process may not know."""
    try:
        named = spec.entry_point
        creator: Any = load_env_creator(named) if isinstance(named, str) else named
        return dataclasses.replace(spec, entry_point=creator)
    except Exception as error:
        raise _cannot_make(spec.id, error) from error


def options_for(spec: EnvSpec, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that change something, checked against the defaults of the class's constructor."""
    if not given:
        return {}
    declared = {key: Option.like(value) for key, value in usual_options(spec).items()}
    declared["max_episode_steps"] = Option(kind=int, low=1, default=spec.max_episode_steps)
    takes_any = any(p.kind == p.VAR_KEYWORD for p in _parameters(spec))
    return checked_options(spec.id, declared, given, takes_any)


def usual_options(spec: EnvSpec) -> dict[str, Any]:
    """What the environment is made with, if nothing else is asked for."""
    named = (p for p in _parameters(spec) if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return {p.name: p.default for p in named} | spec.kwargs


def _parameters(spec: EnvSpec) -> list[inspect.Parameter]:
    creator: Any = self_contained(spec).entry_point
    return list(inspect.signature(creator).parameters.values())


def is_toy_text(spec: EnvSpec) -> bool:
    """Whether it is one of Gymnasium's own small games, whose options are only ever data."""
    return str(spec.entry_point).startswith("gymnasium.envs.toy_text.")


def make(spec: EnvSpec, options: Mapping[str, Any]) -> gym.Env:
    try:
        return gym.make(spec, **{"disable_env_checker": True, **options})
    except Exception as error:  # an environment's own constructor can raise anything
        raise _cannot_make(spec.id, error) from error


def _cannot_make(env_id: str, error: Exception) -> McplayError:
    return McplayError(f"Gymnasium cannot make {env_id}: {reason(error)}.")


def _look_here_for(module: str) -> None:
    """Let a module be found in the current folder."""
    top, here = Path(module.partition(".")[0]), str(Path.cwd())
    found = top.name.isidentifier() and (top.is_dir() or top.with_suffix(".py").is_file())
    if found and here not in sys.path:
        sys.path.append(here)  # last, so that it hides no installed package
