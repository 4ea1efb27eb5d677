# A project that uses truefold in the ways that the manual shows. `run` builds it outside the
# checkout, beside the manual's code.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES ${LANGUAGE})
include(${LANGUAGE}.cmake)
