"""A problem is the bugs and recommendations that concern one thing going wrong. Problems are worked out, not stored."""
