target_sources(geodesy PRIVATE ../converter.c areas.c context.c ends.c legs.c linear_steps.c maps.c
  operations.c proj_string.c reference.c stated_crs.c stepwise.c translate.c unavailable.c verify.c worker.c)
target_sources(geodesy PRIVATE crs_parts.c)
