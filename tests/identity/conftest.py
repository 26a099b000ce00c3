import pytest

from tests.identity.browsers import Browser


@pytest.fixture
def founder(team):
    browser = Browser(team.authenticator)
    browser.sign_in()
    return browser
