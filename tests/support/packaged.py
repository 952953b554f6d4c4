"""Packages as they are installed and published."""

import io
import tarfile
import zipfile

SITE = ".venv/lib/python3.12/site-packages"


def metadata(version, name="tin-opener", summary="Opens tins"):
    return (
        f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\nLicense-Expression: MIT\n"
        "Requires-Python: >=3.9\nRequires-Dist: lever>=2\nRequires-Dist: oil; extra == 'dev'\n"
        f"Summary: {summary}\n\n# A README\n"
    )


def installed(version, site=SITE, **more):
    return {f"{site}/tin_opener-{version}.dist-info/METADATA": metadata(version, **more)}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()
