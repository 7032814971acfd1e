//! Rules as BDDs: fixpoints, logics and witnesses.
