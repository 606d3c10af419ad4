// A small assembly that needs no file: a motor that drives a shaft in a bracket, with a few design faults.
#pragma once
#include "model/assembly.hpp"

Assembly built_in_assembly();
