# ruff: noqa: F821 (lit provides `config`)
import os
import shutil
import sys

import lit.formats

source = config.espalier_source_dir
build = config.espalier_binary_dir

config.name = "Espalier"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".cll", ".ga", ".tk", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
# glibc then overwrites freed memory, so that a use of it shows.
config.environment["MALLOC_PERTURB_"] = "165"
config.environment["PYTHONPATH"] = str(build / "python")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.substitutions += [
    ("%numpy-python", config.numpy_python),
    ("%python", sys.executable),
    ("%plugin", str(build / "lib" / "EspalierPlugin.so")),
    ("%examples", str(source / "examples")),
    ("%cc", config.c_compiler),
    ("%source", str(source)),
    ("%build", str(build)),
]

if config.asan_library:
    config.available_features.add("asan")
    # MLIR's own libraries are not instrumented, and do not undo what its inline
    # functions poison. Python and MPI keep memory to the end. Tests of crashes
    # need our own handlers.
    config.environment["ASAN_OPTIONS"] = (
        "allow_user_poisoning=0:detect_leaks=0:handle_segv=0:exitcode=86"
        ":allocator_may_return_null=1:verify_asan_link_order=0"
    )
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:exitcode=86"
    preload = f"env LD_PRELOAD={config.asan_library}"
    config.substitutions[:0] = [
        ("%numpy-python", f"{preload} {config.numpy_python}"),
        (r"(?<![-\w])mlir-opt(?= )", f"{preload} mlir-opt"),
    ]

if shutil.which("chromium"):
    config.available_features.add("chromium")

if config.mpiexec:
    config.available_features.add("mpi")
    # Open MPI is to stay on shared memory and loopback, with any number of ranks.
    settings = [
        "OMPI_ALLOW_RUN_AS_ROOT=1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
        "OMPI_MCA_rmaps_base_oversubscribe=1",
        "OMPI_MCA_hwloc_base_binding_policy=none",
        "OMPI_MCA_mpi_yield_when_idle=1",
        "OMPI_MCA_plm=isolated",
        "OMPI_MCA_pml=ob1",
        "OMPI_MCA_btl=self,vader",
        "OMPI_MCA_btl_vader_single_copy_mechanism=none",
        "OMPI_MCA_oob_tcp_if_include=lo",
        "OMPI_MCA_odls_base_sigkill_timeout=0",
        "PMIX_MCA_ptl_tcp_if_include=lo",
    ]
    config.substitutions.append(
        ("%mpiexec", " ".join(["env", *settings, config.mpiexec]))
    )
