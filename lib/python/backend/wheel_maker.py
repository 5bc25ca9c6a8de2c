"""What pip calls. It builds muster with CMake, and packs the package with the library and its modules."""

from __future__ import annotations

import base64
import hashlib
import os
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def install(scratch: Path) -> Path:
    """Returns the package's folder. A build that is there already is used, and brought up to date."""
    build = Path(os.environ.get("MUSTER_BUILD", ROOT / "build"))
    if not (build / "CMakeCache.txt").exists():
        build = scratch / "build"
        subprocess.run(["cmake", "-S", ROOT, "-B", build], check=True)
    subprocess.run(["cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0)))], check=True)
    subprocess.run(["cmake", "--install", build, "--prefix", scratch / "prefix"], check=True)
    return next((scratch / "prefix").rglob("py.typed")).parent


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    with tempfile.TemporaryDirectory() as scratch:
        package = install(Path(scratch))
        modules = (package / (package / "bridge").read_text()).resolve().parent
        (info,) = package.parent.glob("*.dist-info")
        (package / "bridge").write_text("lib/muster/python.so")
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: muster\nRoot-Is-Purelib: false\nTag: {tag}\n")
        files = {f"{folder.name}/{path.name}": path for folder in (package, info) for path in folder.iterdir()}
        files.update({f"muster/lib/muster/{path.name}": path for path in modules.iterdir()})
        # A wheel has no links, so the library goes by the name that its modules ask for.
        files.update({f"muster/lib/{path.name}": path for path in modules.parent.glob("libmuster.so.?")})
        name = f"{info.name.removesuffix('.dist-info')}-{tag}.whl"
        with zipfile.ZipFile(Path(wheel_directory) / name, "w", zipfile.ZIP_DEFLATED) as wheel:
            record = ""
            for member, path in files.items():
                wheel.write(path, member)
                digest = base64.urlsafe_b64encode(hashlib.sha256(path.read_bytes()).digest()).rstrip(b"=")
                record += f"{member},sha256={digest.decode()},{path.stat().st_size}\n"
            wheel.writestr(f"{info.name}/RECORD", f"{record}{info.name}/RECORD,,\n")
    return name
