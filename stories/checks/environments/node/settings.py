"""The package managers' configuration files, reduced to what is safe while the network is on.

The commit supplies only settings that shape the dependency tree. The base supplies registry
addresses. Every other setting is dropped, since many name a program, a hook or a path.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stories.checks import network
from stories.checks.runners.node_packages import parse_npmrc, parse_yaml
from stories.checks.text import decode
from stories.checks.trees import Tree, join

# Both patterns match a name in lower case and without hyphens.
_TREE_SETTING = re.compile(
    r"packages|catalogs?|catalogmode|overrides|packageextensions|configdependencies"
    r"|patcheddependencies|allow(unused|nonapplied)patches|ignorepatchfailures"
    r"|[a-z]*(peer|hoist|dedupe)[a-z]*(\[\])?|nodelinker|installstrategy|installlinks"
    r"|(only|never|ignored)builtdependencies(\[\])?|(dangerously)?allow(all)?(builds|scripts)"
    r"|strictdepbuilds|ignorescripts|enablescripts|allow(git|remote)|blockexoticsubdeps"
    r"|(link|prefer|inject)workspacepackages|sharedworkspacelockfile|excludelinksfromlockfile"
    r"|ignoredoptionaldependencies|resolutionmode|minimumreleaseage(exclude)?|force"
    r"|nm(mode|selfreferences)|pnp(mode|fallbackmode|enableesmloader|enableinlining)"
    r"|compressionlevel|defaultprotocol|enabletransparentworkspaces|approvedgitrepositories"
)
_REGISTRY_SETTING = re.compile(
    r"(@[\w.]+:)?registry|registries|npmregistryserver|npmscopes"
    r"|unsafehttpwhitelist"
)


def select_tree_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return dict(_select(list(settings.items()), _TREE_SETTING))


def build_config_files(tree: Tree, base: Tree, root: str) -> dict[str, str]:
    def merge_settings(name: str) -> list[tuple[str, Any]]:
        commit_items, base_items = (
            parse_npmrc(text) if name == ".npmrc" else list(parse_yaml(text).items())
            for text in (tree.text(join(root, name)), base.text(join(root, name)))
        )
        return _select(commit_items, _TREE_SETTING) + _select(base_items, _REGISTRY_SETTING)

    files = {".npmrc": "".join(f"{name}={value}\n" for name, value in merge_settings(".npmrc"))}
    for name in ("pnpm-workspace.yaml", ".yarnrc.yml"):
        if join(root, name) in tree:
            # JSON is valid YAML.
            files[name] = json.dumps(dict(merge_settings(name)), indent=2, default=str) + "\n"
    return files


def read_host_npmrc() -> dict[str, str]:
    environment = network.node_settings()
    path = Path(environment.get("npm_config_userconfig", ""))
    settings = dict(parse_npmrc(decode(path.read_bytes()))) if path.is_file() else {}
    if registry_url := environment.get("npm_config_registry"):
        settings["registry"] = registry_url
    return settings


def build_host_yarnrc() -> str:
    """The host's npm registries, tokens and proxies for Yarn 2 and later, which ignore .npmrc."""
    config: dict[str, Any] = {"npmScopes": {}, "npmRegistries": {}, "unsafeHttpWhitelist": []}
    for name, value in read_host_npmrc().items():
        prefix, _, setting = name.rpartition(":")
        if setting == "registry":
            scope = config["npmScopes"].setdefault(prefix[1:], {}) if prefix else config
            scope["npmRegistryServer"] = value.rstrip("/")
            config["unsafeHttpWhitelist"] += re.findall(r"^http://(?:.*@)?([^/:]+)", value)
        elif key := {"_authToken": "npmAuthToken", "_auth": "npmAuthIdent"}.get(setting):
            config["npmRegistries"][prefix.rstrip("/")] = {key: value, "npmAlwaysAuth": True}
    proxies = {name.lower(): value for name, value in network.proxy_and_certificates().items()}
    for variable, key in (("http_proxy", "httpProxy"), ("https_proxy", "httpsProxy")):
        config |= {key: proxies[variable]} if proxies.get(variable) else {}
    # Yarn does not read no_proxy.
    direct_hosts = re.findall(r"[^\s,]+", proxies.get("no_proxy", ""))
    config["networkSettings"] = {
        pattern: {"httpProxy": "", "httpsProxy": ""}
        for host in direct_hosts
        for pattern in (host.lstrip("."), f"*.{host.lstrip('*.')}")
    }
    return json.dumps(config)


def _select(items: list[tuple[str, Any]], pattern: re.Pattern[str]) -> list[tuple[str, Any]]:
    return [item for item in items if pattern.fullmatch(str(item[0]).replace("-", "").lower())]
