package AI::MXLoom::Idioms::Lambda;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Call;
use AI::MXLoom::Internal::Signature;
use AI::MXLoom::Internal::Subclass;
use AI::MXLoom::Internal::Types;

# The constructor's callback type has one input and one output, but Perl's have any.
sub new {
    my ( $class, @arguments ) = @_;
    my $self      = AI::MXLoom::Internal::Subclass::construct( $class, @arguments );
    my $is_hybrid = $self->isa('AI::MXLoom::Gluon::HybridBlock');
    my ($given)   = AI::MXLoom::Internal::Signature->of( $is_hybrid ? 'HybridLambda.new' : 'Lambda.new' )->match(@arguments);
    my $function  = $given->{function};
    return $self if !AI::MXLoom::Internal::Types::is_code($function);
    my $variadic = sub { my ( $F, $inputs ) = @_; $function->( $is_hybrid ? $F : (), @{$inputs} ) };
    AI::MXLoom::Internal::Call::method( $is_hybrid ? 'HybridLambda.set_variadic' : 'Lambda.set_variadic', $self, $variadic );
    return $self;
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Lambda - a block from a function with any number of inputs and outputs

=head1 METHODS

=head2 new

    my $block = nn->HybridLambda( sub { my ( $F, $x, $y ) = @_; ( $F->relu($x), $x * $y ) } );

The function of a C<HybridLambda> is given C<< mx->nd >> or C<< mx->sym >> before the inputs.

=cut
