"""The host's proxy, certificate and package-index settings, for the steps that have a network."""

import configparser
import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
)
_UV = (
    "UV_INDEX",
    "UV_DEFAULT_INDEX",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
    "UV_INSECURE_HOST",
    "UV_NATIVE_TLS",
    "UV_SYSTEM_CERTS",
    "UV_HTTP_TIMEOUT",
)
# uv does not read pip's configuration, so it is translated.
_PIP_TO_UV = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "proxy": "ALL_PROXY",
}


def proxy_and_certificates() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name.lower() in _PROXIES or name in _CERTIFICATES
    }


def python_settings() -> dict[str, str]:
    pip = _pip_configuration()
    env = {uv: " ".join(pip[name].split()) for name, uv in _PIP_TO_UV.items() if pip.get(name)}
    if "UV_FIND_LINKS" in env:
        # pip passes over a folder that is not there, and uv stops at it.
        links = [link for link in env.pop("UV_FIND_LINKS").split() if _is_reachable(link)]
        env |= {"UV_FIND_LINKS": ",".join(links)} if links else {}
    if "UV_EXTRA_INDEX_URL" in env:
        # As pip does. uv would stop at the first index that has any version of a package.
        env["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    for folder in ("/etc", _config_home()):
        if (file := Path(folder, "uv/uv.toml")).is_file():
            env["UV_CONFIG_FILE"] = str(file)
    own = {name: value for name, value in os.environ.items() if name.startswith(_UV)}
    return env | proxy_and_certificates() | own


def node_settings() -> dict[str, str]:
    env = {
        name.lower(): value
        for name, value in os.environ.items()
        if name.lower() in ("npm_config_registry", "npm_config_cafile", "npm_config_userconfig")
    }
    if (file := Path.home() / ".npmrc").is_file():
        env.setdefault("npm_config_userconfig", str(file))
    return env | proxy_and_certificates()


def get_anonymous_settings() -> dict[str, str]:
    """The proxy, certificate and registry addresses, with no credential or configuration file."""
    settings = proxy_and_certificates()
    python = python_settings()
    if index_url := python.get("UV_DEFAULT_INDEX") or python.get("UV_INDEX_URL"):
        settings |= {"UV_DEFAULT_INDEX": index_url, "PIP_INDEX_URL": index_url}
    if registry_url := node_settings().get("npm_config_registry"):
        settings["npm_config_registry"] = registry_url
    return {name: without_passwords(value) for name, value in settings.items()}


def files_named(env: dict[str, str]) -> list[Path]:
    """The certificates, configuration files and local indexes that these settings point to."""
    words = [word for value in env.values() for word in value.replace(",", " ").split()]
    paths = [_local(word) for word in [*env.values(), *words]]
    # A local index's pages link to files beside it.
    paths = [path.parent if path and path.name == "simple" else path for path in paths]
    return sorted({path for path in paths if path and path.exists()})


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s@]+@", "", text)


def _local(address: str) -> Path | None:
    if address.startswith("file://"):
        return Path(unquote(urlsplit(address).path))
    return Path(address) if address.startswith("/") and len(address) < 255 else None


def _is_reachable(address: str) -> bool:
    return (path := _local(address)) is None or path.exists()


def _config_home() -> str:
    return os.environ.get("XDG_CONFIG_HOME") or str(Path.home() / ".config")


def _pip_configuration() -> dict[str, str]:
    folders = ["/etc/xdg/pip", "/etc", f"{Path.home()}/.pip", f"{_config_home()}/pip", sys.prefix]
    files = [str(Path(folder, "pip.conf")) for folder in folders]
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    parser = configparser.RawConfigParser()
    parser.read([] if chosen == os.devnull else [*files, chosen])
    settings = {
        name.replace("_", "-"): value
        for section in ("global", "install")
        if parser.has_section(section)
        for name, value in parser.items(section)
    }
    for name in _PIP_TO_UV:
        if value := os.environ.get("PIP_" + name.upper().replace("-", "_")):
            settings[name] = value
    return settings
