use v5.26;
use warnings;
use File::Find qw(find);
use Pod::Checker;
use Test::More;

use AI::MXLoom ();

my $root = $INC{'AI/MXLoom.pm'} =~ s/[.]pm\z//r;
my @public;
find( { no_chdir => 1, wanted => sub { push @public, $_ if /[.]pm\z/ && !/Internal|Arithmetic/ } }, "$root.pm", $root );
cmp_ok scalar @public, '>', 100, 'the modules were found';
is podchecker( $_, \*STDERR, -warnings => 0 ), 0, substr $_, length $root for @public;

done_testing;
