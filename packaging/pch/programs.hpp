#include "standard.hpp"

#include <nlohmann/json.hpp>
