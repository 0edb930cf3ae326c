# A block's members, hooks and outputs.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use Scalar::Util qw(weaken);
use Storable     qw(dclone);
use Test::More;

use AI::MXLoom        qw(mx);
use AI::MXLoom::Gluon qw(gluon);
use Helpers;

package Own { use parent -norequire, 'AI::MXLoom::Gluon::Block' }

package Pair {
    use parent -norequire, 'AI::MXLoom::Gluon::Block';
    sub forward { my ( undef, $x ) = @_; return ( $x, $x * 2 ) }
}

package Called {
    use parent -norequire, 'AI::MXLoom::Gluon::Block';
    sub call { my ( undef, @inputs ) = @_; return $inputs[-1] * @inputs }
}

package Wrapping {
    use parent -norequire, 'AI::MXLoom::Gluon::HybridBlock';

    sub hybrid_forward {
        my ( $self, undef, $x ) = @_;
        $x = $x->[0] while ref $x eq 'ARRAY';
        return $self->{outputs}->($x);
    }
}

my ( $one, $data ) = ( mx->nd->ones(1), mx->sym->var('data') );

sub numbers { return [ map { ref eq 'ARRAY' ? numbers( @{$_} ) : $_->isa('AI::MXLoom::Symbol') ? 'node' : $_->asscalar } @_ ] }
sub members { my ($block) = @_; return join q{ }, map { keys %{$_} } $block->registered_children, $block->registered_parameters }
sub wrapping { my ($outputs) = @_; my $block = Wrapping->new; $block->{outputs} = $outputs; return $block }

my ( $first, $second, $inner ) = ( Own->new, Own->new, gluon->Block );
is $first->part($inner), $inner, 'a new accessor gives its value';
$first->scale( gluon->Parameter('w') );
is $second->part, undef, 'it serves the whole class';
$second->part(0);
is $second->part, 0, 'which holds any value';
$second->part( gluon->Block );
$second->scale( gluon->Parameter('v') );
is_deeply [ map { members($_) } $first, $second ], [ ('part scale') x 2 ], 'blocks and parameters are registered';
$first->part( my $next = gluon->Block );
ok $first->registered_children->{part} == $next && $first->part == $next, 'another takes the place';
like error_of { $first->scale($inner) }, qr/'scale' holds a Parameter/, 'but not one of another kind';
like error_of { $first->unknown( 1, 2 ) }, qr/"unknown" via package "Own"/, 'two values make no accessor';
like error_of { Own->unknown(@{$_}) }, qr/"unknown" via package "Own"/, 'nor does a class' for [], [1];
$inner->size(1);
$inner->size(2);
is_deeply [ $inner->size, gluon->Block->can('size') ], [ 2, undef ], q{the library's classes gain no method};

my ( $holder, $kept, $disposed ) = ( Own->new, gluon->Block, gluon->Block );
$disposed->dispose;
@{$holder}{qw(weak disposed unbuilt other)} = ( $kept, $disposed, bless( {}, 'Own' ), $one );
weaken $holder->{weak};
is members($holder), 'unbuilt', 'of the stored blocks, weak and disposed ones are left out';
delete $holder->registered_children->{unbuilt};
is members($holder), q{}, 'and one that was removed stays so';
$holder->register_child( $kept, 'named' );
$holder->{again} = $kept;
is members($holder), 'named', 'a child is registered once';
my $sgd = mx->optimizer->SGD;
$sgd->{block} = $kept;
is $sgd->wd, 0, 'other objects may hold a block';

sub unregistered {
    my ($value) = @_;
    my $block = Own->new;
    $block->{$_} = $value->($block) for qw(a b);
    return scalar warnings_of { $block->collect_params };
}
is_deeply [ map { unregistered($_) } sub { [ gluon->Block, gluon->Block ] }, sub { [ 1, { a => [ gluon->Block ] } ] }, sub { [ $_[0], $one, gluon->Parameter('w') ] }, sub { my @loop; push @loop, \@loop; \@loop } ],
  [ 2, 2, 0, 0 ], 'each key that hides blocks is reported once';
is_deeply [ nn->Dense( 1, prefix => 'a_' )->collect_params('a_b.*')->keys ], ['a_bias'], 'parameters are selected';

for my $block ( Pair->new, nn->Lambda( sub { ( $_[0], $_[0] * 2 ) } ), wrapping( sub { ( $_[0], $_[0] * 2 ) } ) ) {
    my @seen;
    is_deeply [ numbers( $block->($one) ), numbers( scalar $block->($one) ) ], [ [ 1, 2 ], [1] ], 'outputs in either context';
    $block->register_forward_pre_hook( sub { push @seen, numbers( $_[1] ) } );
    $block->register_forward_hook( sub { push @seen, numbers( @_[ 1, 2 ] ) } );
    is_deeply [ numbers( $block->($one) ), numbers( scalar $block->($one) ) ], [ [ 1, 2 ], [1] ], 'and with hooks';
    is_deeply \@seen, [ [ [1] ], [ [1], [ 1, 2 ] ], [ [1] ], [ [1], 1 ] ], 'which see the inputs and the outputs';
}
my $listing = wrapping( sub { [ $_[0], $_[0] ] } );
is_deeply [ map { numbers( $listing->($_) ) } $one, [ [$one] ], $data, [ [$data] ] ], [ ( [ [ 1, 1 ] ] ) x 2, ( [ [qw(node node)] ] ) x 2 ], 'a reference stays one';
my $inside = wrapping( sub { [ $_[0], $_[0] ] } );
my $stack  = nn->HybridSequential;
$stack->add($inside);
is_deeply numbers( $stack->($one) ), [ 1, 1 ], 'but not through another block';
is_deeply numbers( scalar wrapping( sub { ( $_[0], $_[0] ) } )->($data) ), ['node'], 'the first of two nodes';
is wrapping( sub { ( $_[0], $_[0] ) } )->($data)->num_outputs, 1, 'has one output';
is_deeply numbers( scalar gluon->SymbolBlock( mx->sym->Group( [ $data + 1, $data + 2 ] ), $data )->($one) ), [2], 'and the first of a graph on arrays';

my @warnings = warnings_of { $inside->infer_type($one) };
is "@warnings", q{}, 'the library may call hybrid_forward by itself';
my $cell = rnn->RNNCell(1);
$cell->initialize('zeros');
is_deeply numbers( scalar $cell->( $one->reshape( 1, 1 ), $cell->begin_state(1) ) ), [0], 'a cell gives its first output too';

my $plain = nn->Sequential;
$plain->add( Called->new, nn->Lambda('negative'), nn->HybridLambda('square') );
is_deeply numbers( $plain->( $one * 3 ), $plain->slice( [ 0, 1 ] )->($one) ), [ 9, -1 ], 'a block may override call, and a lambda name its function';
is_deeply [ map { ref $_->slice( [0] ) } $plain, $stack ], [ map { ref } $plain, $stack ], 'a part of a stack is of its class';
my @pair = ( $one * 5, $one * 2 );
is_deeply numbers( nn->HybridLambda( function => sub { $_[0]->negative( $_[1] - $_[2] ) }, prefix => 'a_' )->(@pair) ), [-3], 'a hybrid lambda of two inputs';

my $weight = gluon->Parameter( 'w', shape => [1], grad_req => 'null' );
is gluon->Parameter('w')->_grad, undef, 'no gradient before initializing';
$weight->initialize('ones');
is_deeply [ numbers( $weight->_data ), $weight->_grad ], [ [ [1] ], undef ], 'or without a request';

# Storable thaws the child before the parent that it refers to.
my ( $parent, $child ) = ( Own->new, Own->new );
$parent->register_child( $child, 'child' );
$child->{parent} = $parent;
weaken $child->{parent};
$parent->{$_} = [$_] for qw(a b);
my $copy = dclone($parent);
is_deeply [ ref $copy, ref $copy->registered_children->{child}, @{$copy}{qw(a b)} ], [ 'Own', 'Own', ['a'], ['b'] ], 'a copy has the classes and the keys';
ok $copy->registered_children->{child}{parent} == $copy, 'and the cycles';
is error_of { $copy->{name} = 1 }, undef, 'its keys are still its own';
package Held { use parent -norequire, 'AI::MXLoom::SGD' }
my $held = Held->new;
$held->{holder} = mx->optimizer->get_updater($held);
my $held_copy = dclone($held);
ok $held_copy->{holder}->optimizer == $held_copy, 'from either end';
delete $_->{holder} for $held, $held_copy;
my $calling = nn->Sequential;
$calling->add( Called->new );
is_deeply numbers( dclone($calling)->( $one * 2 ) ), [2], 'the library calls the overrides of a copy';
my $values = dclone( gluon->data->SimpleDataset( [ \'text', bless( [7], 'Other' ), $one, sub { 1 }, sub { 2 } ] ) );
is_deeply [ ${ $values->at(0) }, $values->at(1), $values->at(2)->asscalar, map { $values->at($_)->() } 3, 4 ], [ 'text', [7], 1, 1, 2 ], 'Perl values inside an object are copied too';

done_testing;
