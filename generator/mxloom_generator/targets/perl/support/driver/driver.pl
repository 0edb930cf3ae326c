# The conformance driver of the Perl binding. See docs/driver-protocol.md.
use v5.26;
use warnings;

use FindBin;
use lib $FindBin::Bin;

use Driver::Server;

Driver::Server->new->run;
