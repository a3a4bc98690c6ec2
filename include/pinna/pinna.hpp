#pragma once

// The whole public API. It needs no LibTorch headers.

#include "pinna/audio.hpp"
#include "pinna/batch.hpp"
#include "pinna/device.hpp"
#include "pinna/device_scope.hpp"
#include "pinna/error.hpp"
#include "pinna/evaluation.hpp"
#include "pinna/formats.hpp"
#include "pinna/hub.hpp"
#include "pinna/log.hpp"
#include "pinna/manifest.hpp"
#include "pinna/options.hpp"
#include "pinna/stages.hpp"
#include "pinna/statistics.hpp"
#include "pinna/transcriber.hpp"
#include "pinna/transcript.hpp"
#include "pinna/version.hpp"
#include "pinna/word_lists.hpp"
