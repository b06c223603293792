#pragma once

#include "apps/program.hpp"

// Each has a file of its own, and a row in main.cpp.

namespace kcf::apps {

void run_detect(const Arguments& arguments);
void run_eval(const Arguments& arguments);
void run_fill(const Arguments& arguments);
void run_flow(const Arguments& arguments);
void run_info(const Arguments& arguments);
void run_match(const Arguments& arguments);
void run_mot(const Arguments& arguments);

}  // namespace kcf::apps
