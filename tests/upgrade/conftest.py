import pytest

from tests.host import sites
from tests.upgrade.installations import RELEASES, Installation


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.directory.name)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=["data_directory", "backup"])
def installation(request, release, tmp_path_factory):
    """A running server whose data was written by `release`, and upgraded by this code."""
    installation = Installation(release, tmp_path_factory.mktemp("upgrade"))
    if request.param == "backup":
        installation.restore_backup()
    else:
        installation.migrate_data_directory()
    with sites.serving(installation.host) as site:
        installation.url = site.url
        yield installation
