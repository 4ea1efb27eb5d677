"""Spack's recipe for truefold. docs/building.md shows how to use it."""

from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Truefold(CMakePackage, CudaPackage):  # type: ignore[misc]
    """Parallel reductions along any axis, with exact sums, for Kokkos, CUDA and MPI."""

    # The repository that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("Apache-2.0 WITH LLVM-exception")

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("c", default=True, description="Build the C interface")
    variant("fortran", default=False, when="+c", description="Build the Fortran module")
    variant("mpi", default=False, description="Let C and Fortran reduce over MPI ranks")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("kokkos@3.4:")
    depends_on("kokkos+openmp", when="~cuda")
    depends_on("kokkos+pic", when="+shared")
    depends_on("cuda@12:", when="+cuda")
    depends_on("mpi@3:", when="+mpi")

    conflicts("cuda_arch=none", when="+cuda", msg="Name the cards, as in cuda_arch=90")

    def cmake_args(self) -> list[str]:
        """Give the options of docs/building.md."""
        arguments = [
            self.define("BACKEND", "CUDA" if self.spec.satisfies("+cuda") else "OpenMP"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("TRUEFOLD_WITH_C", "c"),
            self.define("TRUEFOLD_WITH_FORTRAN", self.spec.satisfies("+fortran")),
            self.define_from_variant("TRUEFOLD_WITH_MPI", "mpi"),
        ]
        arguments += [
            self.define(f"TRUEFOLD_BUILD_{part}", value=False)
            for part in ("TESTS", "BENCH", "EXAMPLES")
        ]
        if self.spec.satisfies("+cuda"):
            cards = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", cards))
        return arguments
