# Configures only if the site already has a usable PACKAGE. setup.sh asks before it provides one.
cmake_minimum_required(VERSION 3.25)
project(truefold_probe LANGUAGES CXX)

if(PACKAGE STREQUAL "Catch2")
  find_package(Catch2 3.3 REQUIRED)
elseif(PACKAGE STREQUAL "MPFR")
  list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR}/..)
  find_package(MPFR REQUIRED)
elseif(PACKAGE STREQUAL "MPI")
  find_package(MPI REQUIRED COMPONENTS CXX)
else()
  include(${CMAKE_CURRENT_LIST_DIR}/../FindKokkosForBackend.cmake)
endif()
