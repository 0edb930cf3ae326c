use v5.26;
use warnings;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

srand 1;
sub one_of { return $_[ rand @_ ] }
sub length_or_index { return rand() < 0.9 ? int( rand 7 ) - 2 : one_of( 2**62, -2**63, ~0, 0.5 ) }
sub several (&) { my ($make) = @_; return [ map { $make->() } 1 .. rand 4 ] }

my ( $disposed, @endless ) = mx->nd->ones(1);
$disposed->dispose;
push @endless, \@endless, \@endless;

sub anything {
    return one_of(
        undef, q{}, "\xff", "\x{d800}", "a\0b", 9**9**9, \1, \*STDOUT, qr/a/, sub { die }, \@endless, $disposed,
        { a => undef }, [ [1], [ 1, 2 ] ], mx->cpu, length_or_index(), bless( {}, 'AI::MXLoom::NDArray' ),
        bless( [], 'AI::MXLoom::NDArray' ), bless( { shape => [9], bytes => \'ab', type => 0 }, 'AI::MXLoom::PackedArray' ),
    );
}

sub argument { return rand() < 0.1 ? anything() : rand() < 0.5 ? length_or_index() : several { length_or_index() } }

my @calls = (
    sub { $_[0]->at( map { argument() } 1 .. rand 4 )->aslist },
    sub { $_[0]->at( argument() ) .= argument() },
    sub { $_[0]->reshape( argument() )->to_array },
    sub { $_[0]->sum( axis => argument() )->aslist },
    sub { $_[0]->take( mx->nd->array( argument() ) )->aslist },
    sub { $_[0] + argument() },
    sub { mx->nd->array( argument() )->aslist },
    sub { mx->sym->var( anything(), shape => argument() )->list_attr },
    sub { mx->nd->ones( [1] )->copyto( anything() ) },
);
my ( $answered, @unclear ) = (0);
my $level = live_handles;
for ( 1 .. 3000 ) {
    local $SIG{__WARN__} = sub { };
    my $array = mx->nd->ones( [ map { 1 + int rand 4 } 0 .. rand 3 ] );
    my $error = error_of { one_of(@calls)->($array) };
    $answered++ if !$error;
    push @unclear, "$error" if $error && "$error" =~ /internal error/;
}
is_deeply \@unclear, [], 'generated shapes, indices and stray values get results or errors';
cmp_ok $answered, '>', 500, 'and many of them results';
is live_handles, $level, 'and leave no handle';

{
    my $store = mx->kv->create;
    $store->init( 0, mx->nd->zeros(1) );
    $store->set_updater( sub { undef $store; my @deep = (1) x 1_000_000; sub { }->(@deep) } );
    is error_of { $store->push( 0, mx->nd->ones(1) ) }, undef, 'a callback may drop its caller and move the stack';
}

done_testing;
