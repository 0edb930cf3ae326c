use v5.26;
use warnings;
use FindBin;
use lib "$FindBin::Bin/lib";
use Scalar::Util qw(refaddr);
use Test::More;

use AI::MXLoom qw(mx);
use AI::MXLoom::Gluon::NN qw(nn);
use Helpers;

our $FAILURE;
sub maybe_fail { die $FAILURE if $FAILURE; return }

package Triple {
    use parent -norequire, 'AI::MXLoom::CustomOp';

    sub forward {
        my ( $self, undef, $req, $in, $out ) = @_;
        ::maybe_fail();
        return $self->assign( $out->[0], $req->[0], [ map { 3 * $_ } @{ $in->[0]->aslist } ] );
    }

    sub backward {
        my ( $self, $req, $out_grad, undef, undef, $in_grad ) = @_;
        return $self->assign( $in_grad->[0], $req->[0], 3 * $out_grad->[0] );
    }
}

package TripleProp {
    use parent -norequire, 'AI::MXLoom::CustomOpProp';
    sub infer_shape     { my ( undef, $shapes ) = @_; return ( $shapes, $shapes, [] ) }
    sub create_operator { return Triple->new }
}

package Descent {
    use parent -norequire, 'AI::MXLoom::Optimizer';

    sub update {
        my ( $self, $index, $weight, $grad ) = @_;
        ::maybe_fail();
        $weight -= $grad * $self->_get_lr($index);
        return;
    }
}

package Sevens {
    use parent -norequire, 'AI::MXLoom::Initializer';
    sub _init_weight { my ( undef, undef, $array ) = @_; ::maybe_fail(); return $array .= 7 }
}

package Total {
    use parent -norequire, 'AI::MXLoom::EvalMetric';

    sub update {
        my ( $self, undef, $preds ) = @_;
        ::maybe_fail();
        $self->sum_metric( $self->sum_metric + $preds->[0]->sum->asscalar );
        return $self->num_inst(1);
    }
}

package Countdown {
    use parent -norequire, 'AI::MXLoom::DataIter';
    sub provide_data { return [ [ data => [ 1, 1 ] ] ] }
    sub reset        { return $_[0]{left} = 3 }

    sub next {
        my ($self) = @_;
        ::maybe_fail();
        return if !$self->{left};
        return AI::MXLoom::DataBatch->new( [ AI::MXLoom->nd->full( [ 1, 1 ], $self->{left}-- ) ], pad => 0 );
    }
}

package Halved {
    use parent -norequire, 'AI::MXLoom::FactorScheduler';
    sub rate { my ( $self, $count ) = @_; ::maybe_fail(); return $self->SUPER::rate($count) / 2 }
}

package Shifted {
    use parent -norequire, 'AI::MXLoom::Gluon::Block';
    sub forward { my ( $self, $x ) = @_; ::maybe_fail(); return $self->inner->($x) + 1 }
}

package Scaled {
    use parent -norequire, 'AI::MXLoom::Gluon::HybridBlock';

    sub new {
        my $self = shift->SUPER::new(@_);
        $self->scale( $self->params->get( 'scale', shape => [1], init => AI::MXLoom->init->Constant(4) ) );
        return $self;
    }

    sub hybrid_forward {
        my ( undef, $F, $x, %params ) = @_;
        ::maybe_fail();
        return $F->broadcast_mul( $x, $params{scale} );
    }
}

mx->operator->register( triple => 'TripleProp' );
mx->optimizer->register( descent => 'Descent' );

sub doubler {
    my $module = mx->mod->Module( mx->sym->var('data') * 2, label_names => [] );
    $module->bind( [ [ data => [ 1, 1 ] ] ], for_training => 0 );
    $module->init_params;
    return $module;
}

sub after_one_update {
    my ($optimizer) = @_;
    my $weight = mx->nd->ones(1);
    mx->optimizer->get_updater($optimizer)->( 0, mx->nd->ones(1), $weight );
    return $weight->asscalar;
}

sub scaled {
    my ($hybridize) = @_;
    my $block = Scaled->new;
    $block->initialize;
    $block->hybridize($hybridize);
    return $block->( mx->nd->ones(1) )->asscalar;
}

my %CASES = (
    'two chained custom operators' => [
        '18 9',
        sub {
            my $x = mx->nd->array( [2] );
            $x->attach_grad;
            my $y = mx->autograd->record(
                sub { mx->nd->Custom( mx->nd->Custom( $x, op_type => 'triple' ), op_type => 'triple' ) } );
            $y->backward;
            return $y->asscalar . q{ } . $x->grad->asscalar;
        }
    ],
    optimizer   => [ 0.75, sub { after_one_update( mx->optimizer->create( 'descent', learning_rate => 0.25 ) ) } ],
    scheduler   => [ 0.5,  sub { after_one_update( mx->optimizer->SGD( lr_scheduler => Halved->new( 9, base_lr => 1 ) ) ) } ],
    initializer => [
        7,
        sub {
            my $parameter = mx->gluon->Parameter( 'a_weight', shape => [1] );
            $parameter->initialize( Sevens->new );
            return $parameter->data->asscalar;
        }
    ],
    metric   => [ 6,  sub { doubler()->score( mx->io->NDArrayIter( [ [1], [2] ] ), Total->new('total') )->{total} } ],
    iterator => [ 12, sub { doubler()->predict( Countdown->new(1) )->sum->asscalar } ],
    'bucket generator' => [
        5,
        sub {
            my $generator = sub { maybe_fail(); return ( mx->sym->var('data') * $_[0], ['data'], [] ) };
            my $module    = mx->mod->BucketingModule( $generator, default_bucket_key => 9 );
            my $shapes    = [ [ data => [ 1, 1 ] ] ];
            $module->bind( $shapes, for_training => 0 );
            $module->init_params;
            $module->forward( mx->io->DataBatch( [ mx->nd->ones( [ 1, 1 ] ) ], bucket_key => 5, provide_data => $shapes ) );
            return $module->get_outputs->[0]->asscalar;
        }
    ],
    block => [
        3,
        sub {
            my ( $net, $block ) = ( nn->Sequential, Shifted->new );
            $block->inner( nn->Dense(1) );
            $net->add($block);
            $net->initialize('ones');
            return $net->( mx->nd->ones( [ 1, 2 ] ) )->asscalar;
        }
    ],
    'hybrid block'     => [ 4, sub { scaled(0) } ],
    'hybridized block' => [ 4, sub { scaled(1) } ],
);

for my $name ( sort keys %CASES ) {
    my ( $expected, $run ) = @{ $CASES{$name} };
    is eval { $run->() } // $@, $expected, $name;
    local $FAILURE = bless [], 'Failure';
    is refaddr( error_of { $run->() } ), refaddr($FAILURE), "$name: the same exception comes out";
}

like error_of { Shifted->new->outer }, qr/Can't locate object method "outer"/, 'an unknown method of a block';

{
    my $net = bless( {}, 'Keeping' );
    @Keeping::ISA = ('AI::MXLoom::Gluon::Block');
    $net->{$_} = mx->gluon->nn->Dense( 1, prefix => "${_}_", use_bias => 0 ) for qw(z a m);
    @{$net}{qw(scale alias note)} = ( mx->gluon->Parameter('scale'), $net->{z}, 'no member' );
    Scalar::Util::weaken( $net->{a}{parent} = $net );
    my $outer = mx->gluon->nn->Sequential;
    $outer->add($net);
    is_deeply [ $outer->collect_params->keys ], [qw(scale z_weight a_weight m_weight)],
      q{members in a block's hash are registered, once each and in the order of their making};
    $net->{m} = mx->gluon->nn->Dense( 1, prefix => 'new_', use_bias => 0 );
    is +( $net->collect_params->keys )[-1], 'new_weight', 'and so is one that takes the place of another';
}

SKIP: {
    skip 'Mouse is not installed', 6 if !eval { require Mouse };
    eval <<'END' or die $@;
package Sized;
use AI::MXLoom::Gluon::Mouse;
extends 'AI::MXLoom::Gluon::Block';
has units => ( is => 'ro', required => 1 );
sub BUILD { my ($self) = @_; $self->name_scope( sub { $self->dense( AI::MXLoom::Gluon::NN->Dense( $self->units ) ) } ) }
sub python_constructor_arguments { return ['units'] }

package Redeclaring;
use Mouse;
extends 'AI::MXLoom::Optimizer';
has learning_rate => ( is => 'rw', default => 0.5 );
has rescale_grad  => ( is => 'rw', default => 1 );
sub update { my ( $self, $index, $weight, $grad ) = @_; $weight -= $grad * $self->rescale_grad * $self->_get_lr($index) }
1;
END
    my $weight = sub { Sized->new( units => 3, prefix => 'a_' )->dense->weight };
    is $weight->()->name, 'a_dense0_weight', q{Mouse's attributes go with the base class's arguments};
    like error_of { Sized->new( units => 3, prefx => 'a_' ) }, qr/prefx/, 'unknown ones are refused';
    is( Sized->new( 5, prefix => 'a_' )->units, 5, 'or by position' );
    is after_one_update( Redeclaring->new ), 0.5, q{an attribute that repeats the base class's argument sets it};
    my $scaled = mx->gluon->Parameter( 'a_weight', shape => [1] );
    $scaled->initialize('zeros');
    mx->autograd->record( sub { $scaled->data * 1 } )->backward;
    mx->gluon->Trainer( [$scaled], Redeclaring->new( learning_rate => 1 ) )->step(4);
    is $scaled->data->asscalar, -0.25, 'and shows what the library sets';
    Sized->meta->make_immutable;
    is $weight->()->shape->[0], 3, 'also when the class is immutable';
}

done_testing;
