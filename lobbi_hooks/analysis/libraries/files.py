"""Paths, files, archives and repositories."""

from lobbi_hooks.analysis.libraries.kinds import FILE, NETWORK, PROCESS, STAT, Kind, each, words

_OPENERS = "builtins.open io.open codecs.open gzip.open bz2.open lzma.open"

KINDS = {
    "path": Kind(
        blocking=each(
            """open read_text read_bytes write_text write_bytes unlink rename replace rmdir mkdir
            touch chmod symlink_to hardlink_to iterdir glob rglob walk copy copy_into move""",
            FILE,
        )
        | each(
            """exists is_file is_dir is_symlink is_socket is_mount is_fifo is_block_device
            is_char_device stat lstat readlink samefile owner group""",
            STAT,
        ),
        gives=each(
            """joinpath with_name with_stem with_suffix resolve absolute expanduser relative_to
            readlink rename""",
            "path",
        )
        | each("iterdir glob rglob", "*path")
        | {"open": "file"},
        properties={"parent": "path", "parents": "*path"},
        lazy=words("iterdir glob rglob walk"),
    ),
    "file": Kind(blocking=each("read readline readlines write writelines flush", FILE)),
    "memory": Kind(),
    "archive": Kind(blocking=each("extract extractall add write writestr read getmembers", FILE)),
    "temporary folder": Kind(blocking={"cleanup": FILE}),
    "configuration": Kind(blocking={"read": FILE}),
    "storage": Kind(blocking=each("open save delete exists listdir size", FILE)),
    "repository": Kind(
        is_fluent=True,
        client=PROCESS,
        free=words(
            """close update_environment custom_environment working_dir working_tree_dir git_dir
            hexsha message"""
        ),
    ),
}

MAKERS = {
    **each("Path PosixPath WindowsPath Path.home Path.cwd", "path", "pathlib."),
    **each("pydantic.FilePath pydantic.DirectoryPath importlib.resources.files", "path"),
    **each(_OPENERS, "file"),
    **each("io.BytesIO io.StringIO", "memory"),
    **each("tarfile.open tarfile.TarFile zipfile.ZipFile", "archive"),
    "tempfile.TemporaryDirectory": "temporary folder",
    **each("ConfigParser RawConfigParser", "configuration", "configparser."),
    "django.core.files.storage.FileSystemStorage": "storage",
    **each("Repo Repo.clone_from Repo.init Git", "repository", "git."),
}

OBJECTS = {"django.core.files.storage.default_storage": "storage"}

BLOCKING = {
    **each(
        f"""{_OPENERS} tarfile.open zipfile.ZipFile glob.glob glob.iglob filecmp.cmp shelve.open
        torch.load torch.save joblib.load joblib.dump cv2.imread cv2.imwrite
        openpyxl.load_workbook fcntl.flock""",
        FILE,
    ),
    **each("load save savez loadtxt savetxt", FILE, "numpy."),
    **each("read_text read_bytes write_text write_bytes open unlink mkdir", FILE, "pathlib.Path."),
    **each(
        """open listdir scandir walk remove unlink rename renames replace mkdir makedirs rmdir
        removedirs chmod chown symlink link truncate utime fsync sync""",
        FILE,
        "os.",
    ),
    **each(
        """copy copy2 copyfile copytree copyfileobj copymode copystat chown move rmtree
        make_archive unpack_archive""",
        FILE,
        "shutil.",
    ),
    **each(
        "TemporaryDirectory NamedTemporaryFile TemporaryFile mkdtemp mkstemp", FILE, "tempfile."
    ),
    **each("read_csv read_excel read_parquet read_pickle read_feather", FILE, "pandas."),
    **each(
        "exists lexists isfile isdir islink ismount samefile getsize getmtime getctime getatime",
        STAT,
        "os.path.",
    ),
    **each("stat lstat statvfs access readlink", STAT, "os."),
    **each("shutil.which shutil.disk_usage pathlib.Path.exists", STAT),
    **each("git.Repo git.Repo.init", FILE),
    "git.Repo.clone_from": NETWORK,
}

LAZY = words("os.walk glob.iglob concurrent.futures.as_completed")
"""Functions whose work is done as their result is iterated."""
