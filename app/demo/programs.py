"""Installs the servers' programs from conda-forge into a cache folder, on first use."""

import asyncio
import fcntl
import os
import shutil
import stat
import sys
from pathlib import Path

from app.domain.errors import MenshenError

VERSIONS = {"gitea": "1.25.*", "postgresql": "18.*", "redis-server": "8.*", "docker-compose": ">=2"}


def install(package: str) -> Path:
    """Returns the folder of the package's programs."""
    # The servers may run as another account, which must be able to read what is installed.
    umask = os.umask(0o022)
    try:
        cache = _cache_folder()
        prefix = cache / package
        receipt = prefix / "installed"
        with (cache / f"{package}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not receipt.exists() or receipt.read_text() != VERSIONS[package]:
                print(f"Installing {package} from conda-forge into {prefix}", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_download(package, prefix, cache / "downloads"))
                receipt.write_text(VERSIONS[package])
    finally:
        os.umask(umask)
    return prefix / "bin"


def _cache_folder() -> Path:
    if os.geteuid() == 0:
        # Root's home is closed to the account that the servers run as.
        cache = Path("/var/cache/menshen")
    else:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "menshen-servers"
    try:
        cache.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MenshenError(f"cannot create the cache folder {cache}: {error.strerror}") from None
    status = cache.stat()
    if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise MenshenError(f"another account can write to {cache}, so its programs are not run; remove it")
    return cache


async def _download(package: str, prefix: Path, downloads: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"],
            [f"{package} {VERSIONS[package]}"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        raise MenshenError(f"cannot install {package} from conda-forge: {error}") from error
