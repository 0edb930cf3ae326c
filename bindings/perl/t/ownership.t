use v5.26;
use warnings;
use FindBin;
use lib "$FindBin::Bin/lib";
use Scalar::Util qw(refaddr weaken);
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

package Still { use parent -norequire, 'AI::MXLoom::Optimizer'; sub update { $_[0]{updates}++ } }

sub new_store {
    my $store = mx->kv->create;
    $store->init( 0, mx->nd->zeros(2) );
    return $store;
}

sub resident_megabytes {
    open my $status, '<', '/proc/self/status' or die "cannot read the process's status: $!";
    return ( map { /VmRSS:\s*(\d+)/ } readline $status )[0] / 1024;
}

my $level = live_handles;
{
    my $array = mx->nd->ones(2);
    is live_handles, $level + 1, 'an array is one handle';
    is refaddr( $array->as_in_context( mx->cpu ) ), refaddr($array), 'and one reference';
    $array->dispose;
    is live_handles, $level, 'dispose frees it';
    isa_ok error_of { $array + 1 }, 'AI::MXLoom::Error::State';
}
{
    my ( $store, $kept ) = new_store();
    my $updater = sub { $kept = $_[1] };
    $store->set_updater($updater);
    weaken $updater;
    live_handles;
    $store->push( 0, mx->nd->full( 2, 5 ) );
    ok $updater, 'an updater lives with its store';
    undef $store;
    live_handles;
    ok !$updater, 'and is freed with it';
    is_deeply $kept->aslist, [ 5, 5 ], q{a callback's array outlives both};
}
{
    my ( $store, $optimizer ) = ( new_store(), Still->new );
    $store->set_optimizer($optimizer);
    weaken $optimizer;
    live_handles;
    $store->push( 0, mx->nd->ones(2) );
    is $optimizer->{updates}, 1, q{a subclass's instance lives with its holder};
    is refaddr( $store->updater->optimizer ), refaddr($optimizer), 'comes back as itself';
    undef $store;
    live_handles;
    ok !$optimizer, 'and is freed with it';
}
{
    my $store = new_store();
    $store->set_updater( sub { $store->rank } );
    $store->dispose;
}
{
    weaken( my $table = tied %{ mx->sym->var('x')->list_attr } );
    is $table, undef, 'a hash that was returned is freed';
}
is live_handles, $level, 'dispose breaks a cycle, and everything else was freed';

my $one = mx->nd->ones(1);
$one->copy for 1 .. 20_000;
is live_handles, $level + 1, '20,000 arrays come and go';

mx->nd->ones(1_000_000) for 1 .. 50;
my $before = resident_megabytes();
mx->nd->ones(1_000_000) for 1 .. 750;
cmp_ok resident_megabytes() - $before, '<', 100, '750 arrays of 4 MB leave memory level';

done_testing;
