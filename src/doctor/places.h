// Names the user's own lines where a job's time goes, and the usual cure.
#pragma once

#include "doctor/stacks.h"
#include "doctor/verdict.h"

namespace envforge::doctor {

struct TimedPlace {
  Place place;
  double share;      ///< of the time that counts, from 0 to 1
  std::string code;  ///< the line's text, if its file can be read
};

struct Places {
  std::string title;               ///< says which time counts
  std::vector<TimedPlace> places;  ///< the largest share first
  Findings findings;
};

/// The time that counts is that of the hang, if there is one. Otherwise it is the time while the GPU was
/// idle, without start-up. Time in which training waits for a worker is given to the worker's lines.
Places find_places(const Stacks& stacks, const Observation& seen, const WatchVerdict& verdict,
                   unsigned cores);

/// Gives a text such as "train.py:12 in main". The path is shortened if the file is in the working folder.
std::string describe_place(const Place& place);

}  // namespace envforge::doctor
