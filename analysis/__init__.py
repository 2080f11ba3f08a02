"""Tables in; estimates and figures out."""
