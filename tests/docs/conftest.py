import pytest


@pytest.fixture(scope="package")
def demo(cli, engine):
    """The demo's collection, under a name of its own, and what the command printed."""
    import secrets

    from esir import Collection

    collection = Collection(f"test-demo-{secrets.token_hex(4)}", engine)
    printed = cli("demo", "-c", collection.name)
    yield collection, printed
    collection.delete()
