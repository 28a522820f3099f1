"""The factories of the steps, in the order in which they run around the parser and detector."""

from .cleaning import CLEAN
from .cutting import CUT, JOIN
from .dates import DATES
from .incidents.component import INCIDENTS
from .incidents.merging import MERGE
from .names.component import NAMES
from .places.component import PLACES
from .restoring import RESTORE

BEFORE = (CLEAN, CUT)
# Those after the first read the whole article.
AFTER = (JOIN, DATES, PLACES, NAMES, MERGE, INCIDENTS, RESTORE)
