package AI::MXLoom::Function::Parameters;

use v5.26;
use warnings;

use Function::Parameters ();

sub import {
    my %options = ( check_argument_count => 0, reify_type => \&_mouse_type );
    return Function::Parameters->import(
        { method => { defaults => 'method', %options }, func => { defaults => 'function', %options } } );
}

sub _mouse_type {
    my ($name) = @_;
    require AI::MXLoom::Types;
    return Mouse::Util::TypeConstraints::find_or_create_isa_type_constraint($name);
}

1;

__END__

=head1 NAME

AI::MXLoom::Function::Parameters - the C<method> and C<func> keywords

=head1 SYNOPSIS

    use AI::MXLoom::Function::Parameters;

    method hybrid_forward( $F, $x, :$weight ) { $F->dot( $x, $weight ) }

=head1 DESCRIPTION

Signatures by L<Function::Parameters>. The number of arguments is not checked, and types are Mouse's, with those
of L<AI::MXLoom::Types>.

=cut
